import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../infra/system/files.ts";

function asset(name: string) {
  const text = readFileSync(join(packageRoot, "api/web/assets", name), "utf8");
  const path = `/assets/${name}`;
  return { name, text, path, url: `${path}?v=${createHash("sha256").update(text).digest("hex").slice(0, 12)}` };
}

export const ASSETS = { style: asset("style.css"), script: asset("script.js"), icon: asset("icon.svg") };

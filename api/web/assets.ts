import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { packageRoot } from "../../infra/system/files.ts";

export const versionOf = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 12);

const own = (name: string) => join(packageRoot, "api/web/assets", name);
/** In the order of the cascade. */
const STYLES = ["base", "frame", "cards", "forms", "code", "figures", "phone"].map((name) => own(`styles/${name}.css`));
const IDIOMORPH = createRequire(import.meta.url).resolve("idiomorph/dist/idiomorph.min.js");

/** Its address changes with its text, so a browser may cache it for good. */
function asset(name: string, files = [own(name)]) {
  const text = files.map((file) => readFileSync(file, "utf8")).join("\n");
  const path = `/assets/${name}`;
  return { name, text, path, url: `${path}?v=${versionOf(text)}` };
}

export const ASSETS = {
  style: asset("style.css", STYLES),
  script: asset("script.js", [IDIOMORPH, own("script.js")]),
  icon: asset("icon.svg"),
};

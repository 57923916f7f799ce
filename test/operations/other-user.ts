import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "@jest/globals";
import { isOpenToAll, packageRoot } from "../../infra/system/files.ts";
import { isRoot } from "../../infra/system/home.ts";

/** Only root can act as somebody else. For anyone else, this is their own user. */
export const OTHER_USER = isRoot ? { uid: 65_534, gid: 65_534 } : { uid: process.getuid(), gid: process.getgid() };
export const testAsRoot = isRoot ? test : test.skip;

/** Takes one of `repositories()`' folders. */
export function giveToOtherUser(folder: string): string {
  chmodSync(dirname(folder), 0o711);
  execFileSync("chown", ["-R", `${OTHER_USER.uid}:${OTHER_USER.gid}`, folder]);
  return folder;
}

/** The built `assay`, copied into `folder` if the checkout is closed to the other user. */
export function programForOtherUser(folder: string): string {
  if (!isRoot || isOpenToAll(packageRoot)) return join(packageRoot, "dist/cli.js");
  const parts = ["package.json", "dist", "node_modules", "infra/db/migrations", "api/web/assets"];
  execFileSync("cp", ["-a", "--parents", ...parts, folder], { cwd: packageRoot });
  return join(giveToOtherUser(folder), "dist/cli.js");
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, lstatSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import type { Readable } from "node:stream";
import { LAYER_FOLDERS, type LayerPart } from "../../domain/environment/layer.ts";
import { childPath } from "../byte-paths.ts";
import { mergeMissing } from "./merge.ts";

const MAX_ERROR_LENGTH = 2000;

async function extract(archive: Readable, folder: string): Promise<void> {
  // With -i, it reads its input to the end.
  const args = ["-xif", "-", "-b", "128", "--delay-directory-restore", "-C", folder];
  const tar = spawn("tar", args, { env: { PATH: process.env.PATH }, stdio: ["pipe", "ignore", "pipe"] });
  let errorOutput = "";
  tar.stderr.setEncoding("utf8").on("data", (text) => {
    errorOutput = (errorOutput + text).slice(-MAX_ERROR_LENGTH);
  });
  archive.pipe(tar.stdin.on("error", () => {}));
  const [code] = await once(tar, "close");
  if (code !== 0) throw new Error(`The environment could not be unpacked: ${errorOutput.trim()}`);
}

/** Leaves only files, links and folders that can be changed, with no special mode bits, and no `.git` in the clone. */
function sanitize(root: Buffer, part: LayerPart): void {
  const pending = [root];
  const unwanted: Buffer[] = [];
  for (let path = pending.pop(); path; path = pending.pop()) {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) continue;
    const mode = (stats.mode & 0o777) | (stats.isDirectory() ? 0o700 : 0o400);
    if (mode !== (stats.mode & 0o7777)) chmodSync(path, mode);
    if (stats.isDirectory()) for (const name of readdirSync(path, "buffer")) pending.push(childPath(path, name));
    const isGit = part === "repo" && path.toString("latin1", path.length - 5) === "/.git";
    if (isGit || !(stats.isDirectory() || stats.isFile())) unwanted.push(path);
  }
  for (const path of unwanted) rmSync(path, { recursive: true, force: true });
}

/** Adds one part of a layer to its folder. The archive is untrusted, so it is unpacked apart from the commit's files. */
export async function unpackLayer(part: LayerPart, archive: Readable): Promise<void> {
  const staging = mkdtempSync(`${LAYER_FOLDERS[part]}/.assay-layer-`);
  await extract(archive, staging);
  sanitize(Buffer.from(staging), part);
  mergeMissing(Buffer.from(staging), Buffer.from(LAYER_FOLDERS[part]), renameSync);
  rmSync(staging, { recursive: true });
}

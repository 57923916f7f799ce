import { spawn } from "node:child_process";
import { once } from "node:events";
import { lstatSync, readdirSync } from "node:fs";
import { posix } from "node:path";
import { text } from "node:stream/consumers";
import { LAYER_FOLDERS, LAYER_PARTS, type LayerPart, type LayerSummary } from "../../domain/environment/layer.ts";
import type { FrameKind } from "../../domain/jail-protocol.ts";
import { asLatin1, joinRows } from "../byte-paths.ts";
import type { KeptFiles } from "../environment/set-up.ts";

const BLOCK_BYTES = 4096;
/** GNU tar's status when a file changed under it, as the log of a daemon that the set-up left running may. */
const FILE_CHANGED = 1;

/** The folders, files and links at or under `paths` in one part, and what they take up. */
function listPart(part: LayerPart, paths: string[]): { names: string[]; bytes: number } {
  const folder = LAYER_FOLDERS[part];
  const pending = paths
    .map((path) => asLatin1(posix.relative(folder, path) || "."))
    .filter((name) => name.split("/")[0] !== "..");
  const names = new Set<string>();
  const sizes = new Map<bigint, number>();
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (names.has(name) || (part === "repo" && name.split("/").includes(".git"))) continue;
    const path = Buffer.from(`${folder}/${name}`, "latin1");
    const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
    if (!stats || !(stats.isDirectory() || stats.isFile() || stats.isSymbolicLink())) continue;
    names.add(name);
    sizes.set(stats.ino, Math.ceil(Number(stats.size) / BLOCK_BYTES) * BLOCK_BYTES);
    if (stats.isDirectory()) for (const child of readdirSync(path, "latin1")) pending.push(`${name}/${child}`);
  }
  return { names: [...names], bytes: [...sizes.values()].reduce((total, each) => total + each, 0) };
}

async function archive(folder: string, names: string[], onPiece: (piece: Buffer) => void): Promise<void> {
  // The POSIX format keeps fractions of a second, which build tools compare.
  const args = ["-cf", "-", "--format=posix", "-b", "128", "-C", folder, "--no-recursion", "--null", "-T", "-"];
  const tar = spawn("tar", args, { env: { PATH: process.env.PATH } });
  tar.stdin.on("error", () => {}).end(joinRows(names));
  tar.stdout.on("data", onPiece);
  const [[code], errorOutput] = await Promise.all([once(tar, "close"), text(tar.stderr)]);
  if (code === 0 || (code === FILE_CHANGED && /changed as we read it|shrank|removed before/.test(errorOutput))) return;
  throw new Error(`What the set-up installed could not be kept: ${errorOutput.trim().slice(-2000)}`);
}

/** Sends the host a layer of these files. */
export async function packLayer(
  { paths, record }: KeptFiles,
  send: (kind: FrameKind, payload: Buffer) => void,
): Promise<void> {
  const summary: LayerSummary = { bytes: 0, record };
  for (const part of LAYER_PARTS) {
    const { names, bytes } = listPart(part, paths);
    summary.bytes += bytes;
    await archive(LAYER_FOLDERS[part], names, (piece) => send(`layer-${part}`, piece));
  }
  send("layer-summary", Buffer.from(JSON.stringify(summary)));
}

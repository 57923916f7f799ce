import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { listTree } from "./archive.ts";

const PAGE_BYTES = 4096;

/** What the folder will take up in a file system in memory. */
export async function bytesInMemory(folder: string): Promise<number> {
  const pages = (await listTree(folder)).map(({ stats }) => Math.ceil(stats.size / PAGE_BYTES));
  return pages.reduce((total, each) => total + each, 0) * PAGE_BYTES;
}

/** Uses the system's tar, which keeps names that are not UTF-8. The channel ends only after a whole archive. */
export async function sendClone(folder: string, channel: Duplex): Promise<void> {
  // Without COPYFILE_DISABLE, macOS adds files of its own.
  const env = { PATH: process.env.PATH, COPYFILE_DISABLE: "1" };
  const tar = spawn("tar", ["-cf", "-", "-C", folder, "."], { env, stdio: ["ignore", "pipe", "pipe"] });
  await once(tar, "spawn");
  channel.resume().on("close", () => tar.stdout.destroy());
  tar.stdout.pipe(channel, { end: false });
  const [[code], errorOutput] = await Promise.all([once(tar, "close"), text(tar.stderr)]);
  if (code !== 0) throw new Error(`The clone could not be sent to the jail: ${errorOutput.slice(0, 500).trim()}`);
  channel.end();
}

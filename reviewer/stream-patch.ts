import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { JAIL_PATHS } from "../domain/jail-protocol.ts";

const MAX_COMPLAINT_LENGTH = 2000;

/** Compares the working tree with `commit` through a new index, so what the command staged or committed is moot. */
export async function streamPatch(commit: string, onPiece: (piece: Buffer) => void): Promise<void> {
  const env = { PATH: process.env.PATH, GIT_INDEX_FILE: `/tmp/index-${randomUUID()}` };

  async function git(args: string[], onOutput: (piece: Buffer) => void = () => {}): Promise<void> {
    const child = spawn("git", ["-c", "core.fileMode=true", ...args], { cwd: JAIL_PATHS.clone, env });
    let complaint = "";
    child.stdout.on("data", onOutput);
    child.stderr.setEncoding("utf8").on("data", (text) => {
      complaint = (complaint + text).slice(-MAX_COMPLAINT_LENGTH);
    });
    const [code] = await once(child, "close");
    if (code !== 0) throw new Error(`The working tree could not be made into a patch: ${complaint.trim()}`);
  }

  await git(["read-tree", "--end-of-options", commit]);
  await git(["add", "--all"]);
  await git(["diff-index", "--cached", "--binary", "--full-index", "--end-of-options", commit, "--"], onPiece);
}

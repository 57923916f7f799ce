import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { oversizeMessage, sizesAsPatch } from "../domain/fix/patch-size.ts";
import { JAIL_PATHS, LEFT_OUT_LIST } from "../domain/jail-protocol.ts";
import { joinRows, prefixesOf, rowsOf } from "./byte-paths.ts";
import { grownFiles } from "./grown-files.ts";

const MAX_ERROR_LENGTH = 2000;

/**
 * Compares the working tree with `commit` through a new index, so it does not matter what the command staged or committed.
 * No new file at or under a path of `leaveOut`, given as Latin-1, enters the patch.
 */
export async function streamPatch(commit: string, leaveOut: string[], onPiece: (piece: Buffer) => void): Promise<void> {
  const env = { PATH: process.env.PATH, GIT_INDEX_FILE: `/tmp/index-${crypto.randomUUID()}` };

  async function git(args: string[], { onOutput = (_: Buffer) => {}, input = Buffer.alloc(0) } = {}): Promise<void> {
    const child = spawn("git", ["-c", "core.fileMode=true", ...args], { cwd: JAIL_PATHS.clone, env });
    let errorOutput = "";
    child.stdin.on("error", () => {}).end(input);
    child.stdout.on("data", onOutput);
    child.stderr.setEncoding("utf8").on("data", (text) => {
      errorOutput = (errorOutput + text).slice(-MAX_ERROR_LENGTH);
    });
    const [code] = await once(child, "close");
    if (code !== 0) throw new Error(`The working tree could not be made into a patch: ${errorOutput.trim()}`);
  }

  async function outputOf(args: string[]): Promise<Buffer> {
    const pieces: Buffer[] = [];
    await git(args, { onOutput: (piece) => void pieces.push(piece) });
    return Buffer.concat(pieces);
  }

  await git(["read-tree", "--end-of-options", commit]);
  // The files that the clone was made without are not deletions.
  const leftOut = join(JAIL_PATHS.clone, LEFT_OUT_LIST);
  if (existsSync(leftOut))
    await git(["update-index", "--skip-worktree", "-z", "--stdin"], { input: readFileSync(leftOut) });
  // Not left to `info/exclude`, which the command can edit and a `.gitignore` overrules.
  const unwanted = new Set(leaveOut.map((path) => prefixesOf(path).at(-1)));
  const untracked = rowsOf(await outputOf(["ls-files", "-z", "--others", "--exclude-standard"]));
  const added = untracked.filter((path) => !prefixesOf(path).some((prefix) => unwanted.has(prefix)));
  // The worker would refuse such a patch, and making it would mean compressing all that the agent left.
  const grown = await grownFiles(outputOf, commit, added);
  if (oversizeMessage(grown)) return onPiece(sizesAsPatch(grown));
  await git(["add", "--update"]);
  // A repository inside the clone is listed with a slash at its end.
  const input = joinRows(added.map((path) => path.replace(/\/$/, "")));
  await git(["update-index", "--add", "--replace", "-z", "--stdin"], { input });
  await git(["diff-index", "--cached", "--binary", "--full-index", "--end-of-options", commit, "--"], {
    onOutput: onPiece,
  });
}

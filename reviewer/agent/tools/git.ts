import { execute } from "./execute.ts";
import type { ToolContext } from "./tool.ts";

const MAX_SECONDS = 60;
const KEEP_BYTES = 1 << 20;

/** Callers put a model's text only after `--`, after `-e`, or through `commitOf`, so it is never an option. */
export async function git(args: string[], context: ToolContext, keepBytes = KEEP_BYTES): Promise<Buffer> {
  const limits = { root: context.root, seconds: Math.min(MAX_SECONDS, context.seconds), keepBytes };
  const { stdout, stderr, status, timedOut } = await execute("git", ["-c", "core.quotePath=false", ...args], limits);
  if (timedOut) throw new Error("git took too long. Ask for less.");
  // Status 1 with no message means that nothing matched.
  if (status === 0 || (status === 1 && stderr.length === 0)) return stdout;
  throw new Error(stderr.toString().trim() || `git ended with ${status}.`);
}

export async function commitOf(revision: string, context: ToolContext): Promise<string> {
  const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`];
  const sha = (await git(args, context)).toString().trim();
  if (!/^[0-9a-f]+$/.test(sha))
    throw new Error(`There is no commit ${revision}. Give one commit, such as HEAD or base.`);
  return sha;
}

export const pathspec = (path: string | undefined) => (path ? ["--", path] : ["--"]);

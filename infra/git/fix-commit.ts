import { UserError } from "../../domain/errors.ts";
import { GitError } from "./git.ts";
import type { Mirror } from "./mirror.ts";

/** Applies a patch to a private index, never to files, so nothing in it can run or reach outside the tree. */
export function treeWithPatch(mirror: Mirror, parent: string, patch: Buffer): Promise<string> {
  return mirror.withIndex(parent, async (env) => {
    try {
      const protections = ["-c", "core.protectHFS=true", "-c", "core.protectNTFS=true"];
      await mirror.git([...protections, "apply", "--cached", "--binary", "--whitespace=nowarn"], { env, input: patch });
      return await mirror.git(["write-tree"], { env });
    } catch (error) {
      throw error instanceof GitError
        ? new UserError("The agent's patch does not apply. Ask for the fix again.")
        : error;
    }
  });
}

/** The same arguments give the same commit on any worker, so a second attempt recognises the first one's push. */
export async function commitPatch(
  mirror: Mirror,
  {
    parent,
    patch,
    agent,
    message,
    time,
  }: { parent: string; patch: Buffer; agent: string; message: string; time: Date },
): Promise<string> {
  const identity = {
    NAME: agent,
    EMAIL: `${agent.replace(/[^\w.-]/g, "-")}@assay.invalid`,
    DATE: `@${Math.floor(time.getTime() / 1000)} +0000`,
  };
  const variables = ["AUTHOR", "COMMITTER"].flatMap((role) =>
    Object.entries(identity).map(([name, value]) => [`GIT_${role}_${name}`, value]),
  );
  const tree = await treeWithPatch(mirror, parent, patch);
  return mirror.git(["commit-tree", tree, "-p", parent], { env: Object.fromEntries(variables), input: message });
}

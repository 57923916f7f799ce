import type { RunScope } from "../../infra/db/runs.ts";
import { commitPatch } from "../../infra/git/fix-commit.ts";
import type { Mirror } from "../../infra/git/mirror.ts";

export function fixTitle({ run }: RunScope): string {
  return run.fix?.findings.length
    ? `Fix ${run.fix.findings.slice(0, 8).join(", ")} from the agent review`
    : "Apply the requested change";
}

/** The commit that a stored patch makes. It is the same each time, so what is tested is what is pushed. */
export function commitFix(mirror: Mirror, scope: RunScope, base64Patch: string): Promise<string> {
  const { task, run } = scope;
  return commitPatch(mirror, {
    parent: run.headSha,
    patch: Buffer.from(base64Patch, "base64"),
    agent: run.config.agent,
    message: `${fixTitle(scope)}\n\nAssay-Run: ${task.number}.${run.number}\n`,
    time: run.createdAt,
  });
}

import type { Finding } from "../../domain/findings/types.ts";
import type { FixTests } from "../../domain/fix/fix-tests.ts";
import type { FixOrder } from "../../domain/fix/order.ts";
import { openFindings, type Report } from "../../domain/report.ts";
import type { RunConfig } from "../../domain/run.ts";
import { NO_USAGE } from "../../domain/spend/budget.ts";
import type { Db } from "./database.ts";
import { findFixTests } from "./fixes.ts";
import { addLocalPull, type LocalPull } from "./local-review.ts";
import { findOutcome } from "./run-data.ts";
import { createRun, createTask, getRunScope } from "./runs.ts";
import type { Repository } from "./schema/repositories.ts";
import type { Run } from "./schema/tasks.ts";
import { runTranscript } from "./transcript.ts";

/** What a fix on the command line came to. */
export interface LocalFix extends Pick<Report, "transcript"> {
  /** Empty when there is none. */
  patch: Buffer;
  summary: string;
  tests: FixTests | null;
  run: Pick<Report["run"], "error" | "usage">;
}

/** Stores a run that fixes those of the findings that are open. */
export async function addLocalFix(
  db: Db,
  repository: Repository,
  change: LocalPull,
  config: RunConfig,
  findings: Finding[],
): Promise<Run> {
  const pull = await addLocalPull(db, repository, change, findings);
  const task = await createTask(db, pull, "fix");
  const ids = openFindings({ findings }).map(({ id }) => id);
  const instructions = config.instructions
    ? `Fix only the findings, and heed this where it bears on them: ${config.instructions}`
    : "";
  const fix: FixOrder = { findings: ids, instructions, delivery: "commit", needsApproval: false };
  return createRun(db, { repository, pull, task }, { reason: "requested-fix", config, fix });
}

export async function localFixOf(db: Db, runId: string): Promise<LocalFix> {
  const [{ run }, outcome, tests = null, transcript] = await Promise.all([
    getRunScope(db, runId),
    findOutcome(db, runId, "fix"),
    findFixTests(db, runId),
    runTranscript(db, runId),
  ]);
  const { patch = "", summary = "" } = outcome && "fix" in outcome ? outcome.fix : {};
  const usage = run.usage ?? NO_USAGE;
  return {
    patch: Buffer.from(patch, "base64"),
    summary,
    tests,
    run: { error: run.failure?.message ?? null, usage },
    transcript,
  };
}

import { z } from "zod";
import { fitBytes } from "../comment-body.ts";
import { byId } from "../ensure-once.ts";
import type { CheckPost } from "../types.ts";
import type { InstalledRepo } from "./app.ts";
import { Id, Text } from "./shapes.ts";

const RUNS = "/repos/{owner}/{repo}/check-runs";
/** The API's description says characters, but GitHub counts bytes. */
const MAX_SUMMARY_BYTES = 65_535;
const RERUN = { identifier: "rerun", label: "Re-run", description: "Review this commit again" };
const FIX = { identifier: "fix", label: "Fix", description: "Commit fixes for the findings" };

const Run = z.object({
  id: Id,
  status: z.string(),
  conclusion: z.string().nullable(),
  external_id: Text,
  details_url: Text,
  output: z.object({ title: Text, summary: Text }),
});
const Runs = z.object({ check_runs: z.array(Run) }).transform((page) => page.check_runs);

export async function ensureCheck(repo: InstalledRepo, post: CheckPost): Promise<void> {
  const client = repo.client({ checks: "write" });
  const { name } = post.check;
  const filter = { ref: post.sha, check_name: name, app_id: (await repo.app.identity()).id, filter: "all" };
  const runs = (await client.list("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", filter, Runs)).sort(byId);
  const wanted = fieldsOf(post);
  const newest = runs.at(-1);
  // A completed run cannot be reopened. A newer one of the same name takes its place.
  if (!newest || (newest.status === "completed" && wanted.status !== "completed")) {
    await client.send(`POST ${RUNS}`, { name, head_sha: post.sha, ...wanted });
    return;
  }
  // Runs cannot be deleted, so the double of a race is kept in step until it is completed.
  for (const run of runs.filter((each) => each === newest || each.status !== "completed")) {
    if (differs(run, wanted)) await client.send(`PATCH ${RUNS}/{check_run_id}`, { check_run_id: run.id, ...wanted });
  }
}

/** A fork's run lists no pull requests, so the number travels in `external_id`. */
export function pullNumberIn(externalId: string): number | null {
  const digits = /^([1-9]\d{0,8})(?:\+fix)?$/.exec(externalId)?.[1];
  return digits ? Number(digits) : null;
}

function fieldsOf({ check, pullNumber, detailsUrl, offersFix }: CheckPost) {
  const isCompleted = check.status === "completed";
  const buttons = offersFix ? [RERUN, FIX] : [RERUN];
  return {
    status: check.status,
    conclusion: isCompleted ? (check.conclusion ?? "failure") : undefined,
    details_url: detailsUrl,
    // GitHub does not give a run's buttons back, so this also records whether Fix is among them.
    external_id: pullNumber === null ? "merge-group" : `${pullNumber}${offersFix ? "+fix" : ""}`,
    output: {
      title: check.output.title,
      summary: fitBytes(check.output.summary || check.output.title, MAX_SUMMARY_BYTES, detailsUrl),
    },
    actions: isCompleted && pullNumber !== null ? buttons : [],
  };
}

function differs(run: z.infer<typeof Run>, wanted: ReturnType<typeof fieldsOf>): boolean {
  return (
    run.status !== wanted.status ||
    run.conclusion !== (wanted.conclusion ?? null) ||
    run.details_url !== wanted.details_url ||
    run.external_id !== wanted.external_id ||
    run.output.title !== wanted.output.title ||
    run.output.summary !== wanted.output.summary
  );
}

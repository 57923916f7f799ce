import { closeGrantsOf, runUsage } from "../../infra/db/journal.ts";
import { getRunScope } from "../../infra/db/runs.ts";
import { releaseRun } from "../quota/client.ts";
import type { Services } from "../services.ts";
import { ABANDONED, concludeRun } from "./conclude.ts";

/** Tells the quotas that a run has stopped spending, and what it spent. */
export async function releaseQuota(services: Services, runId: string, usd: number | null): Promise<void> {
  await releaseRun(services, (await getRunScope(services.db, runId)).repository, { runId, usd });
}

/** Does for a run whose workflow is gone what that workflow would have done last. */
export async function concludeAbandoned(services: Services, runId: string): Promise<void> {
  const { db } = services;
  await closeGrantsOf(db, runId);
  const usage = await runUsage(db, runId);
  await releaseQuota(services, runId, usage.usd);
  // The pull request's workflow may be gone too. The sweep then starts it, so that the forge is told.
  await concludeRun({ db }, runId, ABANDONED, usage);
}

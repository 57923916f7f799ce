import { z } from "zod";
import { isInstanceAdmin } from "../../app/access/permissions.ts";
import type { Services } from "../../app/services.ts";
import { findingCounts, transcriptTail } from "../../infra/db/lists/overview.ts";
import { findResult } from "../../infra/db/run-data.ts";
import { type Caller, type NumberedRef, type RepositoryRef, repositoryFor, runOf, taskFor } from "../access.ts";
import { parse, queryNumber, type WithQuery } from "../input.ts";

const runQuery = z.object({ before: queryNumber(Number.MAX_SAFE_INTEGER).optional() });

function workflowUrl(services: Services, { user }: Caller, workflowId: string): string | null {
  const { temporalUi } = services.config;
  if (!temporalUi || !isInstanceAdmin(services, user)) return null;
  const namespace = encodeURIComponent(services.temporal.options.namespace);
  return `${temporalUi.replace(/\/+$/, "")}/namespaces/${namespace}/workflows/${encodeURIComponent(workflowId)}`;
}

/** What a task's page shows of one run, beyond what the task itself holds. */
export async function getRunDetails(
  services: Services,
  caller: Caller,
  input: NumberedRef & { run: number } & WithQuery,
) {
  const run = await runOf(services, await taskFor(services, caller, input, "read"), input.run);
  const { before } = parse(runQuery, input.query);
  const [result, transcript] = await Promise.all([
    findResult(services.db, run.id),
    transcriptTail(services.db, run.id, before),
  ]);
  return { limits: run.config.limits, result, transcript, workflowUrl: workflowUrl(services, caller, run.workflowId) };
}

export async function countFindings(services: Services, caller: Caller, input: RepositoryRef) {
  return findingCounts(services.db, (await repositoryFor(services, caller, input, "read")).repository.id);
}

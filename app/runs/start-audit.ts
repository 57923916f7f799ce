import { randomUUID } from "node:crypto";
import { agentChoice } from "../../domain/agent-choice.ts";
import { chooseAuditors, payerApprovedAuditors } from "../../domain/audit/auditors.ts";
import { invalid, Problem, UserError } from "../../domain/errors.ts";
import { problemOf } from "../../domain/pull/intent.ts";
import { FULL_SHA } from "../../domain/wording.ts";
import { addAudit } from "../../infra/db/audits.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import type { Task } from "../../infra/db/schema/tasks.ts";
import { type Mirror, mirrorOf } from "../../infra/git/mirror.ts";
import { planAudit } from "../../infra/git/read-audit.ts";
import { RemoteError } from "../../infra/git/remote.ts";
import { forgeOf } from "../pulls/forge-of.ts";
import { noAgent, notEnabled } from "../pulls/intents.ts";
import { withRemoteErrors } from "../pulls/remote-errors.ts";
import { admitRun, withdrawRun } from "../quota/client.ts";
import type { Services } from "../services.ts";
import { checkPayer, runConfigOf } from "./payer.ts";
import { reconcileAudit } from "./reconcile-audit.ts";

export interface AuditRequest {
  ref: string;
  models: string[];
  parts: string[];
  brief: string | null;
  by: string;
}

/** Checks all that it can before the run is counted against the day's limits. */
export async function startAudit(services: Services, repository: Repository, request: AuditRequest): Promise<Task> {
  const { models, parts, brief, by } = request;
  if (!repository.enabled || !repository.settings) throw problemOf(notEnabled(repository));
  if (repository.settings.runtime === "static") throw problemOf(noAgent("audit"));
  // The built-in agent stands in for an agent program, and keeps to that program's provider.
  const { runtime, provider } = repository.settings;
  const settings = {
    ...repository.settings,
    runtime: runtime === "custom" ? runtime : ("builtin" as const),
    provider: agentChoice(runtime, provider, null, []).provider,
  };
  const payer = await checkPayer(services, repository, settings);
  if ("denied" in payer) throw problemOf(payer.denied);
  const usd = settings.usd_per_review ?? settings.usd_per_day;
  const { limits, prices, ...agent } = runConfigOf(settings, payer, { usd });
  const providers = payer.keys.map((key) => key.provider);
  const auditors =
    by === payer.user.login
      ? chooseAuditors(models, providers, agent)
      : payerApprovedAuditors(models, providers, agent, settings);

  const mirror = mirrorOf(services.config.home, repository.id);
  const sha = await fetchRef(services, repository, mirror, request.ref);
  const plan = await planAudit(mirror, sha, { auditors, parts, brief, limits, prices }).catch((error) => {
    throw error instanceof UserError && !(error instanceof Problem) ? invalid("ref", error.message) : error;
  });

  const id = randomUUID();
  try {
    const run = { runId: id, kind: "audit", author: by, automatic: false } as const;
    // The quota counts only reviews by their pull request, and wakes only automatic runs.
    const admission = await admitRun(services, repository, { ...run, pullNumber: 0, pullWorkflowId: "" });
    if (!admission.admitted) throw problemOf({ ...admission.refusal, status: 429, code: "limit_reached" });
    const config = runConfigOf(settings, payer, admission);
    const asked = { ref: request.ref, parts };
    const { task } = await addAudit(services.db, repository, { id, sha, plan: { ...plan, asked }, config, by });
    await reconcileAudit(services, id);
    return task;
  } catch (err) {
    if (err instanceof Problem) throw err;
    services.log.warn({ err, runId: id }, "An audit was not started");
    await withdrawRun(services, repository, id);
    throw new Problem(503, "no_worker", "The audit was not started. Check that a worker and Temporal are running.");
  }
}

async function fetchRef(services: Services, repository: Repository, mirror: Mirror, ref: string): Promise<string> {
  const remote = await (await forgeOf(services, repository)).remote("read");
  const fetch = (sha: string) => mirror.ensureCommits([sha], async () => remote);
  const unknown = invalid("ref", "`ref` must be a branch, a tag or a commit's full SHA in this repository.");
  const named = await withRemoteErrors(services, repository, async () => {
    const tip = await remote.findTip(ref);
    if (tip) await fetch(tip);
    return tip;
  });
  const sha = named ?? ref.toLowerCase();
  if (!FULL_SHA.test(sha)) throw unknown;
  await fetch(sha).catch((error) => Promise.reject(error instanceof RemoteError && !error.isOutage ? unknown : error));
  if ((await mirror.git(["cat-file", "-t", sha])) !== "commit") throw unknown;
  return sha;
}

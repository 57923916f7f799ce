import type { RunDenial, RunIntent } from "../../domain/pull/intent.ts";
import type { RunConfig } from "../../domain/run.ts";
import { type Settings, settingsSchema } from "../../domain/settings.ts";
import type { PullTarget } from "../../infra/db/pulls.ts";
import { denialOfIntent } from "../pulls/intents.ts";
import { pullWorkflowId } from "../pulls/notify.ts";
import { admitRun } from "../quota/client.ts";
import type { Services } from "../services.ts";
import { checkPayer, runConfigOf } from "./payer.ts";

/** Checks the settings, the payer and the day's limits. An admitted run is counted. */
export async function admit(
  services: Services,
  target: PullTarget,
  { intent, ...run }: { runId: string; intent: RunIntent; automatic: boolean; background: boolean; attempt: number },
): Promise<{ settings: Settings; config: RunConfig } | { denied: RunDenial }> {
  const { repository, pull } = target;
  const denied = await denialOfIntent(services.db, target, intent);
  if (denied) return { denied };
  const settings = repository.settings ?? settingsSchema.parse({});
  const payer = await checkPayer(services, repository, settings);
  if ("denied" in payer) return payer;
  const admission = await admitRun(services, repository, {
    ...run,
    kind: intent.kind,
    author: pull.author,
    pullNumber: pull.number,
    pullWorkflowId: pullWorkflowId(target),
  });
  if (admission.admitted) return { settings, config: runConfigOf(settings, payer, admission) };
  return { denied: { status: 429, code: "limit_reached", ...admission.refusal } };
}

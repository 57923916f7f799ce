import { setTimeout as sleep } from "node:timers/promises";
import { pullWorkflowId } from "../../app/pulls/notify.ts";
import { closeDraws, Draws, type Need } from "../../app/quota/draws.ts";
import { readPolicy } from "../../app/quota/policy.ts";
import { type Stop, stopBySettings, stopRun } from "../../app/runs/cancel.ts";
import { checkPayer, upstreamsOf } from "../../app/runs/payer.ts";
import { denialOfRequester } from "../../app/runs/requester.ts";
import type { Services } from "../../app/services.ts";
import { messageOf } from "../../domain/errors.ts";
import type { Wait } from "../../domain/outage.ts";
import { PROVIDERS } from "../../domain/providers.ts";
import { isReview } from "../../domain/pull/policy.ts";
import { refusalOf } from "../../domain/quota/refusal.ts";
import { knownUsd, type Usage } from "../../domain/spend/budget.ts";
import { getPullTarget } from "../../infra/db/pulls.ts";
import { getRunScope, type RunScope } from "../../infra/db/runs.ts";
import type { Permit } from "../../infra/proxy/spend-gate.ts";
import type { GuardedJail, SpendGuard } from "../support/dependencies.ts";

/** The longest that a jail waits in all, or a quarter of its time if less. After that its workflow waits instead. */
const MAX_WAIT_MS = 120_000;
const MAX_PAUSE_MS = 5000;
const KEY_CHANGED: Wait = {
  what: "a restart with the payer's current keys",
  cause: "The payer replaced or removed a model key that the run was using.",
};

export function createSpendGuard(services: Services): SpendGuard {
  const { db, config, log } = services;

  async function permitFor(scope: RunScope, { part, grantId, upstreams, signal, pause }: GuardedJail): Promise<Permit> {
    const { run, task } = scope;
    // Findings that only lack their verification are posted as they are.
    const target = isReview(run) && part !== "verify" && task.pullId && (await getPullTarget(db, task.pullId));
    const jail = { runId: run.id, grantId, ...(target && { pullWorkflowId: pullWorkflowId(target) }) };
    const draws = new Draws(services, scope.repository, jail);
    let waitLeftMs = Math.min(MAX_WAIT_MS, (run.config.seconds * 1000) / 4);
    let requesterSeenAt = Date.now();

    async function findReasonToStop(): Promise<Stop | null> {
      const now = await getRunScope(db, run.id);
      const stop = stopBySettings(now);
      if (stop) return stop;
      const payer = await checkPayer(services, now.repository, run.config, run.config.payer);
      if ("denied" in payer) return { ...payer.denied, conclusion: "action_required" };
      const current = upstreamsOf(services, payer);
      if (PROVIDERS.some((name) => upstreams[name] && upstreams[name].key !== current[name]?.key)) pause(KEY_CHANGED);
      // This may cost a call to the forge.
      if (Date.now() - requesterSeenAt < config.durations.accessMs) return null;
      const request = { id: run.id, by: run.requestedBy };
      const lapsed = await denialOfRequester(services, now.repository, request, { isRepeat: true });
      requesterSeenAt = Date.now();
      return lapsed && { ...lapsed, conclusion: "action_required" };
    }

    async function decide(need: Need): Promise<{ stop: string | null } | { wait: Wait }> {
      const lapsed = await findReasonToStop();
      if (lapsed) return stopWith(lapsed);
      if (need.booking === 0) return { stop: null };
      const policy = await readPolicy(services, scope.repository.id);
      const cover = await draws.cover(policy, need);
      if (!("denial" in cover)) return { stop: null };
      const { title, message } = refusalOf(cover.denial, policy, Date.now());
      if (cover.denial.held) return { wait: { what: "other runs to end", cause: message } };
      // A review that no whole day could pay for fails, where any other waits for the limit to lift.
      if (!target || cover.needed > cover.denial.cap) return { stop: message };
      return stopWith({ title, message, conclusion: "action_required", isDueAgain: true });
    }

    async function stopWith(stop: Stop) {
      await stopRun(services, scope, stop);
      return { stop: stop.message };
    }

    function waitAfterError(err: unknown): { wait: Wait } {
      log.warn({ err, runId: run.id }, "A model request waits, since its limits could not be checked");
      const cause = `The payer and the day's limits could not be checked (${messageOf(err)}).`;
      return { wait: { what: "a check of its limits", cause } };
    }

    return async (booking, meter) => {
      for (let pauseMs = 250; ; pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS)) {
        signal.throwIfAborted();
        const startedAt = Date.now();
        const need = { spent: knownUsd(meter.spent), inFlight: knownUsd(meter.booked), booking: booking.usd ?? 0 };
        const decision = await decide(need).catch(waitAfterError);
        signal.throwIfAborted();
        if ("stop" in decision) return decision.stop;
        if (waitLeftMs <= 0) pause(decision.wait);
        // At random, so that two jails do not keep taking the same dollars from each other.
        await sleep(pauseMs * (0.5 + Math.random()), undefined, { signal }).catch(() => {});
        waitLeftMs -= Date.now() - startedAt;
      }
    };
  }

  async function settle(runId: string, grantId: string, usage: Usage): Promise<void> {
    await closeDraws(services, (await getRunScope(db, runId)).repository, { runId, grantId }, knownUsd(usage));
  }

  return { permitFor, settle };
}

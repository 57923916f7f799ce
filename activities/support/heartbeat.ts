import { ApplicationFailure, CancelledFailure, Context } from "@temporalio/activity";
import { messageOf, UserError, withoutQueryData } from "../../domain/errors.ts";
import { shorten } from "../../domain/markdown/characters.ts";
import { OUTAGE, OutageError } from "../../domain/outage.ts";
import { RemoteError } from "../../infra/git/remote.ts";
import type { Log } from "../../infra/system/log.ts";

export type Activity = (...args: never[]) => Promise<unknown>;

const HEARTBEAT_MS = 500;

/** Makes each activity heartbeat, and lets nothing of an error into a history but a short message. */
export function withHeartbeat<T extends Record<string, Activity>>(activities: T, log: Log): T {
  const wrap =
    (name: string, activity: Activity): Activity =>
    async (...args) => {
      const context = Context.current();
      const timer = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
      try {
        return await activity(...args);
      } catch (err) {
        if (err instanceof CancelledFailure) throw err;
        const workflowId = context.info.workflowExecution?.workflowId;
        const cause = (err instanceof OutageError && err.cause) || err;
        log.warn({ err: cause, activity: name, workflowId }, "An activity failed");
        throw failureOf(err);
      } finally {
        clearInterval(timer);
      }
    };
  return Object.fromEntries(Object.entries(activities).map(([name, activity]) => [name, wrap(name, activity)])) as T;
}

function failureOf(error: unknown): ApplicationFailure {
  const message = shorten(messageOf(withoutQueryData(error)), 600);
  if (error instanceof OutageError) {
    const outage = { ...error.outage, cause: message };
    const nextRetryDelay = outage.retryAfterMs || undefined;
    return ApplicationFailure.create({ message, type: OUTAGE, details: [outage], nextRetryDelay });
  }
  if (!(error instanceof UserError)) return ApplicationFailure.create({ message, type: "Fault" });
  // A forge's servers may take a few seconds to agree on a new commit or token.
  return ApplicationFailure.create({ message, type: "UserError", nonRetryable: !(error instanceof RemoteError) });
}

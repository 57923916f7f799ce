import { setTimeout as sleep } from "node:timers/promises";
import { and, eq, isNull } from "drizzle-orm";
import { Problem } from "../../domain/errors.ts";
import { type IntentAnswer, problemOf, type RunIntent, type Started } from "../../domain/pull/intent.ts";
import type { Db } from "../../infra/db/database.ts";
import { only } from "../../infra/db/only.ts";
import { type PullTarget, withPullLocked } from "../../infra/db/pulls.ts";
import { type IntentRow, intents } from "../../infra/db/schema/intents.ts";
import type { Services } from "../services.ts";
import { changePull } from "./change-pull.ts";
import { denialOfIntent } from "./intents.ts";

const PATIENCE_MS = 60_000;
const LONGEST_PAUSE_MS = 250;

export function requestReview(services: Services, target: PullTarget, by: string): Promise<Started> {
  return request(services, target, by, { kind: "review" });
}

export function requestFix(
  services: Services,
  target: PullTarget,
  by: string,
  fix: Omit<Extract<RunIntent, { kind: "fix" }>, "kind">,
): Promise<Started> {
  return request(services, target, by, { ...fix, kind: "fix" });
}

/** Call it in `changePull`. */
export async function addIntent(tx: Db, ask: typeof intents.$inferInsert): Promise<IntentRow> {
  return only(await tx.insert(intents).values(ask).returning());
}

/** Waits for the workflow's answer, so that the caller learns of a limit at once. */
async function request(services: Services, target: PullTarget, by: string, intent: RunIntent): Promise<Started> {
  const denied = await denialOfIntent(services.db, target, intent);
  const answer = denied ? { denied } : await answerTo(services, target, by, intent);
  if ("started" in answer) return answer.started;
  throw problemOf(answer.denied);
}

async function answerTo(services: Services, target: PullTarget, by: string, intent: RunIntent): Promise<IntentAnswer> {
  const { db } = services;
  const pullId = target.pull.id;
  const { id } = await changePull(services, pullId, (tx) => addIntent(tx, { pullId, by, intent }));
  const deadline = Date.now() + PATIENCE_MS;
  for (let pause = 20; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
    await sleep(pause);
    const { answer } = only(await db.select().from(intents).where(eq(intents.id, id)));
    if (answer) return answer;
    if (Date.now() < deadline) continue;
    const unanswered = and(eq(intents.id, id), isNull(intents.answer));
    const withdrawn = await withPullLocked(db, pullId, (tx) => tx.delete(intents).where(unanswered).returning());
    if (withdrawn.length > 0) {
      throw new Problem(
        503,
        "no_worker",
        "No worker answered, so nothing was started. Check that a worker and Temporal are running.",
      );
    }
  }
}

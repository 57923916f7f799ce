import { setTimeout as sleep } from "node:timers/promises";
import { cancellationSignal } from "@temporalio/activity";
import { databaseTime } from "../infra/db/clock.ts";
import type { Db } from "../infra/db/database.ts";
import type { Activity } from "./guarded.ts";

const LOOK_EVERY_MS = 1000;

async function untilItAnswers(db: Db, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && !(await databaseTime(db).catch(() => null))) await sleep(LOOK_EVERY_MS);
}

/** Holds back an activity's failure while the database is down, so that an outage uses up one attempt and not all. */
export function outlastingOutages<T extends Record<string, Activity>>(activities: T, db: Db): T {
  const outlasting =
    (activity: Activity): Activity =>
    (...args) =>
      activity(...args).catch(async (error) => {
        await untilItAnswers(db, cancellationSignal());
        throw error;
      });
  return Object.fromEntries(Object.entries(activities).map(([name, activity]) => [name, outlasting(activity)])) as T;
}

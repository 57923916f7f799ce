import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { pingTemporal } from "../../infra/open-services.ts";
import type { Services } from "../../infra/services.ts";

const LIMIT_MS = 3000;

function answers(probe: PromiseLike<unknown>): Promise<boolean> {
  const outcome = probe.then(
    () => true,
    () => false,
  );
  return Promise.race([outcome, sleep(LIMIT_MS, false, { ref: false })]);
}

export async function reachable(services: Services) {
  const [database, temporal] = await Promise.all([
    answers(services.db.execute(sql`select 1`)),
    answers(pingTemporal(services.temporal, LIMIT_MS)),
  ]);
  return { database, temporal };
}

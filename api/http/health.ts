import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { Gauge, type Registry } from "prom-client";
import { pingTemporal } from "../../app/open-services.ts";
import type { Services } from "../../app/services.ts";
import { readDisks } from "../../infra/system/disk.ts";

const LIMIT_MS = 3000;

/** Null if it fails or takes too long. */
function answerOf<T>(probe: PromiseLike<T>): Promise<T | null> {
  return Promise.race([probe.then(null, () => null), sleep(LIMIT_MS, null, { ref: false })]);
}

export async function isDatabaseUp({ db }: Services): Promise<boolean> {
  return (await answerOf(db.execute(sql`select 1`))) !== null;
}

export async function readiness(services: Services) {
  const [database, temporal, disks] = await Promise.all([
    isDatabaseUp(services),
    answerOf(pingTemporal(services.temporal, LIMIT_MS).then(() => true)),
    answerOf(readDisks(services.config.home)),
  ]);
  return { database, temporal: temporal !== null, disk: disks?.every(({ isFull }) => !isFull) ?? false };
}

/** Of the machine that this process runs on. They are read at each scrape. */
export function addDiskMetrics(registry: Registry, home: string): void {
  const add = (name: string, help: string, field: "freeBytes" | "isFull") =>
    new Gauge({
      name,
      help,
      labelNames: ["disk"],
      registers: [registry],
      async collect() {
        for (const disk of (await answerOf(readDisks(home))) ?? []) this.set({ disk: disk.name }, Number(disk[field]));
      },
    });
  add("assay_disk_free_bytes", "Free space in ASSAY_HOME and in the temporary folder", "freeBytes");
  add("assay_disk_full", "Whether that disk is too full to work on", "isFull");
}

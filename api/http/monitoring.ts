import { setTimeout as sleep } from "node:timers/promises";
import Router from "@koa/router";
import { Gauge, type Registry } from "prom-client";
import { pingTemporal } from "../../app/open-services.ts";
import type { Services } from "../../app/services.ts";
import { Problem } from "../../domain/errors.ts";
import { databaseTime } from "../../infra/db/database.ts";
import { isSameSecret } from "../../infra/secrets/secrets.ts";
import { readDisks } from "../../infra/system/disk.ts";

/** /healthz, /readyz and /metrics. `conditions` are readiness checks beyond PostgreSQL, Temporal and the disks. */
export function monitoringRouter(
  services: Services,
  readMetrics: () => Registry | Promise<Registry>,
  conditions = async (): Promise<Record<string, boolean>> => ({}),
): Router {
  const router = new Router();
  router.get("/healthz", (ctx) => {
    ctx.body = { status: "ok" };
  });
  router.get("/readyz", async (ctx) => {
    const [shared, own] = await Promise.all([readiness(services), conditions()]);
    const state = { ...shared, ...own };
    const isReady = Object.values(state).every(Boolean);
    ctx.status = isReady ? 200 : 503;
    ctx.body = { status: isReady ? "ok" : "unavailable", ...state };
  });
  router.get("/metrics", async (ctx) => {
    const token = services.config.metricsToken;
    if (token && !isSameSecret(ctx.get("authorization"), `Bearer ${token}`)) {
      throw new Problem(401, "unauthorized", "Send ASSAY_METRICS_TOKEN as a bearer token.");
    }
    const registry = await readMetrics();
    ctx.type = registry.contentType;
    ctx.body = await registry.metrics();
  });
  return router;
}

const LIMIT_MS = 3000;

/** Null if it fails or takes too long. */
function withTimeout<T>(probe: PromiseLike<T>): Promise<T | null> {
  return Promise.race([probe.then(null, () => null), sleep(LIMIT_MS, null, { ref: false })]);
}

export async function isDatabaseUp({ db }: Services): Promise<boolean> {
  return (await withTimeout(databaseTime(db))) !== null;
}

async function readiness(services: Services) {
  const [database, temporal, disks] = await Promise.all([
    isDatabaseUp(services),
    withTimeout(pingTemporal(services.temporal, LIMIT_MS).then(() => true)),
    withTimeout(readDisks(services.config.home)),
  ]);
  return { database, temporal: temporal !== null, disk: disks?.every(({ isFull }) => !isFull) ?? false };
}

/** Gauges for this machine's disks, read at each scrape. */
export function addDiskMetrics(registry: Registry, home: string): void {
  const add = (name: string, help: string, field: "freeBytes" | "isFull") =>
    new Gauge({
      name,
      help,
      labelNames: ["disk"],
      registers: [registry],
      async collect() {
        for (const disk of (await withTimeout(readDisks(home))) ?? [])
          this.set({ disk: disk.name }, Number(disk[field]));
      },
    });
  add("assay_disk_free_bytes", "Free space in ASSAY_HOME and in the temporary folder", "freeBytes");
  add("assay_disk_full", "Whether that disk is too full to work on", "isFull");
}

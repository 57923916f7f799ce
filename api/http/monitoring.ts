import Router from "@koa/router";
import type { Registry } from "prom-client";
import type { Services } from "../../app/services.ts";
import { Problem } from "../../domain/errors.ts";
import { isSameSecret } from "../../infra/secrets/same-secret.ts";
import { readiness } from "./health.ts";

/** The paths that a supervisor and Prometheus ask. `conditions` are what readiness needs besides the two services and the disks. */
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

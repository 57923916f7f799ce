import Koa from "koa";
import { collectDefaultMetrics, Gauge, Registry } from "prom-client";
import type { Services } from "../app/services.ts";
import { handleErrors } from "./http/errors.ts";
import { addDiskMetrics, monitoringRouter } from "./http/monitoring.ts";

interface Monitored {
  conditions(): Promise<Record<string, boolean>>;
  runningJails(): number;
}

/** The health and metrics routes of `assay worker`. Its metrics are its own: the API's would be counted twice if it gave them too. */
export function createWorkerApp(services: Services, worker: Monitored): Koa {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  addDiskMetrics(registry, services.config.home);
  const gauge = (name: string, help: string) => new Gauge({ name, help, registers: [registry] });
  gauge("assay_worker_jail_slots", "Jails that this worker may run at once").set(services.config.maxJails);
  const jails = gauge("assay_worker_jails", "Jails that this worker is running");
  function readMetrics(): Registry {
    jails.set(worker.runningJails());
    return registry;
  }

  const app = new Koa();
  app.on("error", (err) => services.log.debug({ err }, "A connection failed"));
  const router = monitoringRouter(services, readMetrics, worker.conditions);
  app.use(handleErrors(services.log)).use(router.routes());
  return app;
}

import { randomBytes } from "node:crypto";
import { chmodSync, cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@temporalio/client";
import pg from "pg";
import { startPostgres } from "../../infra/stack/postgres.ts";
import { startTemporal } from "../../infra/stack/temporal.ts";
import { packageRoot } from "../../infra/system/files.ts";
import { temporalConnection } from "../../infra/temporal/connection.ts";
import { apiClient } from "../support/api-client.ts";
import { startDockerEngine, TEST_IMAGE } from "../support/docker-engine.ts";
import { startInbox } from "../support/mail.ts";
import { AssayProcess } from "./assay-process.ts";
import { lastingPort, startBackend } from "./backend.ts";
import { diceFor } from "./dice.ts";
import { startForge } from "./forges.ts";
import { openGates } from "./gates.ts";
import { startModel } from "./model.ts";
import type { Plan } from "./plan.ts";
import { startWebhookRelay } from "./webhook-relay.ts";

export const HEARTBEAT_SECONDS = 6;
const ADMIN = "admin@example.com";

/** What has been started, to be stopped in reverse order. */
export type Stops = (() => Promise<unknown>)[];

/** Processes are restarted all through the run, and must not pick up a rebuild. */
function copyProduct(folder: string): string {
  for (const path of ["package.json", "dist", "infra/db/migrations", "api/web/assets"])
    cpSync(join(packageRoot, path), join(folder, path), {
      recursive: true,
      filter: (from) => !from.endsWith(".draft"),
    });
  symlinkSync(join(packageRoot, "node_modules"), join(folder, "node_modules"));
  return join(folder, "dist/cli.js");
}

/** Fails only once all have ended, so that none starts after the rest were stopped. */
const allEnded = (starting) => Promise.allSettled(starting).then(() => Promise.all(starting));

/** An API and two workers that share only PostgreSQL and Temporal, and all that they talk to. */
export async function startCluster(root: string, plan: Plan, stops: Stops) {
  const kept = async <T>(starting: Promise<T>, stop: (started: T) => Promise<unknown>) => {
    const started = await starting;
    stops.push(() => stop(started));
    return started;
  };
  const workspaces = join(root, "workspaces");
  mkdirSync(workspaces);
  // The jail's user must be able to reach its workspace.
  for (const folder of [root, workspaces]) chmodSync(folder, 0o711);
  const gates = openGates();
  stops.push(async () => gates.stop());
  const program = copyProduct(join(root, "product"));
  const postgres = await kept(startBackend(startPostgres, join(root, "postgres")), ({ stop }) => stop());
  const temporal = await kept(startBackend(startTemporal, join(root, "temporal")), ({ stop }) => stop());
  const inbox = await kept(startInbox(), ({ stop }) => stop());
  const model = await kept(startModel(diceFor(plan.seed, "model")), ({ close }) => close());
  const port = await lastingPort();
  const relay = await kept(startWebhookRelay(port, join(root, "webhooks.log")), ({ close }) => close());
  const [engine, ...forges] = await allEnded([
    plan.jails.includes("Docker") ? kept(startDockerEngine(), ({ stop }) => stop()) : null,
    ...plan.forges.map((title) => kept(startForge(title, root), ({ close }) => close())),
  ]);

  const env = {
    DATABASE_URL: postgres.first.url,
    TEMPORAL_ADDRESS: temporal.first.address,
    SMTP_URL: inbox.smtpUrl,
    TMPDIR: workspaces,
    ASSAY_PORT: String(port),
    ASSAY_PUBLIC_URL: relay.url,
    ASSAY_ADMINS: ADMIN,
    ASSAY_MASTER_KEY: randomBytes(32).toString("base64"),
    ASSAY_PROXY_SECRET: randomBytes(24).toString("hex"),
    ASSAY_UPSTREAM_ANTHROPIC: model.url,
    ASSAY_HEARTBEAT_SECONDS: String(HEARTBEAT_SECONDS),
    ASSAY_SWEEP_SECONDS: String(plan.sweepSeconds),
    ASSAY_CATCH_UP_SECONDS: String(plan.catchUpSeconds),
    ASSAY_SHUTDOWN_SECONDS: "1",
    ASSAY_JAIL: "bubblewrap",
    ASSAY_MAX_JAILS: "4",
  };
  const inDocker = engine && { ASSAY_JAIL: "docker", DOCKER_HOST: engine.host, ASSAY_JAIL_IMAGE: TEST_IMAGE };
  const processes = [
    new AssayProcess("api", { ...env, ASSAY_HOME: join(root, "api") }, program),
    new AssayProcess("worker", { ...env, ASSAY_HOME: join(root, "worker-1") }, program),
    new AssayProcess("worker", { ...env, ASSAY_HOME: join(root, "worker-2"), ...inDocker }, program),
  ];
  stops.push(() => Promise.all(processes.map((each) => each.kill({ group: true }))));
  await Promise.all(processes.map((each) => each.start()));

  const pool = new pg.Pool({ connectionString: postgres.first.url, max: 1 }).on("error", () => {});
  const connection = temporalConnection({ address: temporal.first.address });
  stops.push(() => Promise.all([pool.end(), connection.close()]));
  const [api, ...workers] = processes;
  const credentials = { "x-assay-proxy-secret": env.ASSAY_PROXY_SECRET, "x-forwarded-email": ADMIN };
  return {
    ...{ postgres, temporal, inbox, model, forges, relay, processes, api, workers, workspaces, gates },
    docker: engine?.docker,
    admin: apiClient(`http://127.0.0.1:${port}`, credentials),
    workflows: new Client({ connection }).workflow,
    rows: async (query: string, ...values: unknown[]) => (await pool.query(query, values)).rows,
  };
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

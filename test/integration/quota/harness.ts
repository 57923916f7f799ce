import { randomBytes } from "node:crypto";
import { Client } from "@temporalio/client";
import { NativeConnection } from "@temporalio/worker";
import { eq } from "drizzle-orm";
import { bind } from "../../../activities/review-activities.ts";
import { admitRun } from "../../../app/quota/client.ts";
import { recordLimitEmail, sendEmail } from "../../../app/quota/limit-email.ts";
import { readLocalDate } from "../../../app/quota/policy.ts";
import { settingsSchema } from "../../../domain/settings.ts";
import { type Config, DEFAULT_DURATIONS } from "../../../infra/config/config.ts";
import { only } from "../../../infra/db/database.ts";
import { users } from "../../../infra/db/schema/accounts.ts";
import { repositories } from "../../../infra/db/schema/repositories.ts";
import { Secrets } from "../../../infra/secrets/secrets.ts";
import { createLog } from "../../../infra/system/log.ts";
import { temporalConnection } from "../../../infra/temporal/connection.ts";
import { createWorker, installRuntime } from "../../../worker/create-worker.ts";
import { freshDatabase } from "../../support/database.ts";
import { freshNamespace } from "../../support/namespace.ts";
import { temporalAddress } from "../../support/stack.ts";
import { NOON_ZONE } from "../../support/zones.ts";

/** The quota's workflows and activities alone, in a namespace of their own: the instance's quota has a fixed id. */
export async function startQuota(smtpUrl: string) {
  const namespace = await freshNamespace();
  const log = createLog("silent");
  installRuntime(log);
  const database = await freshDatabase();
  const connection = temporalConnection({ address: temporalAddress });
  const temporal = new Client({ connection, namespace });
  const config = {
    publicUrl: "https://assay.example",
    smtpUrl,
    mailFrom: "assay@example.com",
    taskQueue: "quota",
    admins: [],
    durations: { ...DEFAULT_DURATIONS },
  } as Config;
  const { db } = database;
  const services = { config, db, log, temporal, secrets: new Secrets(randomBytes(32)) };
  const native = await NativeConnection.connect({ address: temporalAddress });
  const activities = bind(services, { readLocalDate, recordLimitEmail, sendEmail });
  const worker = await createWorker({ connection: native, namespace, taskQueue: config.taskQueue, activities, log });
  const running = worker.run();

  async function addRepository(name: string, chosen: object, payer: { login?: string; email?: string | null } = {}) {
    const person = {
      login: `${name}-payer`,
      email: `${name}@example.com`,
      kind: "person" as const,
      isAdmin: true,
      ...payer,
    };
    const payerId = only(await db.insert(users).values(person).returning()).id;
    const settings = (more = {}) => settingsSchema.parse({ time_zone: NOON_ZONE, ...chosen, ...more });
    const values = { owner: "acme", name, slug: `acme/${name}`, forge: "git" as const, url: "/unused", payerId };
    const row = only(
      await db
        .insert(repositories)
        .values({ ...values, settings: settings() })
        .returning(),
    );
    const pullWorkflowId = (pullNumber: number) => `${row.slug}/pull/${pullNumber}`;
    return {
      row,
      save: (more: object) =>
        db
          .update(repositories)
          .set({ settings: settings(more) })
          .where(eq(repositories.id, row.id)),
      admit: (runId: string, pullNumber = 1, automatic = true) =>
        admitRun(services, row, {
          runId: `${name}-${runId}`,
          pullNumber,
          pullWorkflowId: pullWorkflowId(pullNumber),
          author: "bob",
          kind: "review",
          automatic,
        }),
      /** A workflow that no worker runs, whose history shows the signals that it got. */
      async watchPull(pullNumber: number) {
        const handle = await temporal.workflow.start("idle", {
          workflowId: pullWorkflowId(pullNumber),
          taskQueue: "idle",
        });
        return async () =>
          ((await handle.fetchHistory()).events ?? []).filter(
            (event) => event.workflowExecutionSignaledEventAttributes?.signalName === "limitLifted",
          ).length;
      },
    };
  }

  async function stop() {
    worker.shutdown();
    await running;
    await Promise.all([native.close(), connection.close(), database.close()]);
  }
  return { services, addRepository, stop };
}

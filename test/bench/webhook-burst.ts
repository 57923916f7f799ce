import { createHmac, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isNull, sql } from "drizzle-orm";
import Koa from "koa";
import { createApp } from "../../api/app.ts";
import { listen } from "../../api/http/listener.ts";
import { readBytes } from "../../api/http/read-body.ts";
import { storeConnection } from "../../app/connections.ts";
import type { Services } from "../../app/services.ts";
import { deliveries } from "../../infra/db/schema/connections.ts";
import { ensureUser } from "../../infra/db/users.ts";
import { type Benchmark, interleaved, timed } from "./benchmark.ts";
import { withInstantService } from "./instant-service.ts";

const BURST = 1000;
const SENDERS = 50;
const SECRET = "made-up secret";
/** About the size of a real one. Its repository was never added, so acting on it calls no forge. */
const BODY = JSON.stringify({
  action: "synchronized",
  repository: { id: 1 },
  sender: { id: 1, login: "alice" },
  pull_request: { number: 1, body: "A word. ".repeat(1000) },
});
const SIGNATURE = createHmac("sha256", SECRET).update(BODY).digest("hex");

function burst(url: string): Promise<number> {
  const left = Array.from({ length: BURST }, () => randomUUID()).values();
  async function send() {
    for (const id of left) {
      const headers = {
        "x-gitea-event-type": "pull_request_sync",
        "x-gitea-delivery": id,
        "x-gitea-signature": SIGNATURE,
      };
      const response = await fetch(url, { method: "POST", headers, body: BODY });
      await response.arrayBuffer();
      if (response.status !== 202) throw new Error(`A delivery was answered with ${response.status}.`);
    }
  }
  return timed(() => Promise.all(Array.from({ length: SENDERS }, send)));
}

function bareApp({ db }: Services): Koa {
  return new Koa().use(async (ctx) => {
    await readBytes(ctx, 1);
    await db.execute(sql`insert into bare values (${ctx.get("x-gitea-delivery")})`);
    ctx.status = 202;
  });
}

async function measure(services: Services) {
  const { db } = services;
  const [ours, bare] = await Promise.all([1, 2].map(() => listen({ host: "127.0.0.1", port: 0 })));
  ours.serve(createApp(services).callback());
  bare.serve(bareApp(services).callback());
  const bareUrl = `http://127.0.0.1:${bare.port}`;
  await db.execute(sql`create table bare (id text primary key)`);
  const { id } = await storeConnection(services, await ensureUser(db, "you"), {
    id: randomUUID(),
    forge: "gitea",
    url: bareUrl,
    login: "assay",
    credentials: { token: "unused" },
    webhookSecret: SECRET,
    oauth: null,
  });
  let sent = 0;
  async function accepted() {
    const ms = await burst(`http://127.0.0.1:${ours.port}/webhooks/${id}`);
    sent += BURST;
    for (const deadline = Date.now() + 600_000; Date.now() < deadline; await sleep(500))
      if ((await db.$count(deliveries, isNull(deliveries.dueAt))) === sent) return ms;
    throw new Error("Some deliveries were never acted on.");
  }
  return interleaved(1, accepted, () => burst(bareUrl)).finally(() => Promise.all([ours.close(), bare.close()]));
}

export const webhookBurst: Benchmark = {
  name: "webhook_burst",
  what: "accepting 1,000 deliveries beside a worker, none lost",
  against: "a bare Koa route that inserts one row",
  unit: "ms",
  target: "at most 2x",
  meetsTarget: ({ measured, baseline }) => measured <= 2 * baseline,
  run(context) {
    const { folder } = context.repos.withChange({ "a.js": "one\n" }, { "a.js": "two\n" });
    return withInstantService(context, folder, ({ services }) => measure(services));
  },
};

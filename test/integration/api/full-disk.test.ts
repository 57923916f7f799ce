import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, test } from "@jest/globals";
import { Client } from "@temporalio/client";
import Koa from "koa";
import { problemOf } from "../../../api/http/errors.ts";
import { metricsReader } from "../../../api/http/metrics.ts";
import { monitoringRouter } from "../../../api/http/monitoring.ts";
import { openPool, queriesOn } from "../../../infra/db/pool.ts";
import { createLog } from "../../../infra/system/log.ts";
import { temporalConnection } from "../../../infra/temporal/connection.ts";
import { temporalAddress } from "../../support/stack.ts";

test("/readyz and /metrics name a full disk, with the database down too", async () => {
  // A disk of 1 MiB that needs no root: it is mounted in a process of its own, and reached through that one's root.
  const script = "mount -t tmpfs -o size=1m none /mnt && echo $$ && read _";
  const holder = spawn("unshare", ["--map-root-user", "--mount", "sh", "-c", script]);
  const home = `/proc/${Number(await once(holder.stdout, "data"))}/root/mnt`;
  const connection = temporalConnection({ address: temporalAddress });
  const services = {
    db: queriesOn(openPool("postgres:///none?host=/nonexistent")),
    temporal: new Client({ connection }),
    log: createLog("silent"),
    config: { home, taskQueue: "none" },
  } as never;
  const app = new Koa().use(monitoringRouter(services, metricsReader(services)).routes());
  const server = createServer(app.callback()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const get = (path: string) => fetch(`http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`);
  try {
    const failure = await (async () => writeFileSync(`${home}/fill`, Buffer.alloc(2 ** 21)))().catch((error) => error);
    const [ready, metrics] = [await get("/readyz"), await get("/metrics")];
    expect([ready.status, await ready.json()]).toMatchObject([503, { database: false, disk: false }]);
    expect((await metrics.text()).split("\n")).toEqual(
      expect.arrayContaining([
        'assay_disk_full{disk="home"} 1',
        'assay_disk_full{disk="tmp"} 0',
        "assay_database_up 0",
      ]),
    );
    expect(problemOf(failure)).toMatchObject({ status: 503, code: "disk_full" });
    rmSync(`${home}/fill`);
    expect(await (await get("/readyz")).json()).toMatchObject({ disk: true });
  } finally {
    holder.stdin.end();
    server.close().closeAllConnections();
    await connection.close();
  }
});

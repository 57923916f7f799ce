import { expect, test } from "@jest/globals";
import { Client } from "@temporalio/client";
import { createApp } from "../../../api/app.ts";
import { listen } from "../../../api/http/listener.ts";
import { temporalConnection } from "../../../infra/temporal/connection.ts";
import { useService } from "../../e2e/life-support.ts";
import { apiClient } from "../../support/api-client.ts";
import { ADMIN, eventually, PROXY_SECRET } from "../../support/service.ts";

const world = useService();

test("settings are saved while Temporal is down, and the sweep catches up", async () => {
  const { services } = world.service;
  const shop = await world.project();
  // A server of ours that does not speak gRPC stands where Temporal should be.
  const [dead, api] = await Promise.all([0, 0].map((port) => listen({ host: "127.0.0.1", port })));
  const connection = temporalConnection({ address: `127.0.0.1:${dead.port}` });
  api.serve(createApp({ ...services, temporal: new Client({ connection }) }).callback());
  const headers = { "x-assay-proxy-secret": PROXY_SECRET, "x-forwarded-email": ADMIN };
  const admin = apiClient(`http://127.0.0.1:${api.port}`, headers);
  const settings = { accept_terms: true, time_zone: "Asia/Tokyo" };
  const answers = await Promise.all(
    [`${shop.path}/settings`, "/instance/settings"].map((path) => admin.put(path, settings)),
  );
  answers.push(await admin.post("/repos", { owner: "acme", name: "late", forge: "git", url: shop.git.folder }));
  await Promise.all([connection.close(), dead.close(), api.close()]);
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 201]);

  const schedule = (id: string) => services.temporal.schedule.getHandle(id);
  await schedule("sweep").trigger();
  for (const id of [`acme/${shop.name}/daily-reset`, "acme/late/daily-reset", "instance-daily-reset"])
    await eventually(async () => expect((await schedule(id).describe()).spec.timezone).toBe("Asia/Tokyo"));
});

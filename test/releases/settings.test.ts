import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { ADMIN, MODEL_KEY, startService } from "../support/service.ts";
import { RECORDING, RELEASES } from "./support.ts";

/** Beside the recorded repository, one that was turned off and one that was never configured, as 0.1.0 stored them. */
const MORE_ROWS = `
  insert into public.repositories (id, owner, name, slug, forge, url, settings, payer_id)
    select gen_random_uuid(), owner, 'off', 'acme/off', forge, url, settings, payer_id from public.repositories;
  insert into public.repositories (id, owner, name, slug, forge, url)
    values (gen_random_uuid(), 'acme', 'never', 'acme/never', 'git', '/srv/git/never');`;

test("the repositories of 0.1.0 keep what they had when the company starts to pay, until they are moved", async () => {
  const service = await startService({
    ...RECORDING,
    dump: readFileSync(join(RELEASES, "0.1.0.sql"), "utf8") + MORE_ROWS,
  });
  try {
    const admin = service.as(ADMIN);
    const read = () =>
      Promise.all(["shop", "off", "never"].map(async (name) => (await admin.get(`/repos/acme/${name}/settings`)).body));
    const before = await read();
    expect(before).toMatchObject([{ uses_key_of: { login: ADMIN }, inherited: [] }, { enabled: false }, {}]);
    await admin.put("/instance/model-keys/anthropic", { key: MODEL_KEY });
    const defaults = { payer: "instance", daily_limit: 7, effort: "high" };
    expect((await admin.put("/instance/settings", defaults)).status).toBe(200);
    expect(await read()).toEqual([before[0], before[1], { enabled: false }]);

    await admin.put("/instance/settings", { ...defaults, apply_to_existing: true });
    expect(await read()).toEqual([before[0], before[1], expect.objectContaining({ ...defaults, enabled: true })]);
    await admin.patch("/instance/repositories", { inherited: ["payer", "effort"] });
    const moved = { payer: "instance", effort: "high", daily_limit: 50, usd_per_day: null };
    expect((await read()).slice(0, 2)).toMatchObject([
      { ...moved, enabled: true },
      { ...moved, enabled: false },
    ]);
  } finally {
    await service.stop();
  }
});

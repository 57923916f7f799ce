import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { startService } from "../support/service.ts";
import { RECORDING, RELEASES } from "./support.ts";

test("an override that 0.1.0 stored is on the timeline", async () => {
  const read = (extension: string) => readFileSync(join(RELEASES, `0.1.0.${extension}`), "utf8");
  const override = { by: "ada", reason: "A release is due", at: "2026-12-26T00:00:00.000Z" };
  const dump = `${read("sql")}\nUPDATE public.checks SET override = '${JSON.stringify(override)}';`;
  const service = await startService({ ...RECORDING, dump });
  try {
    const { body } = await service.withToken(JSON.parse(read("json")).token).get("/repos/acme/shop/pulls/1/timeline");
    const { at, by: login, reason } = override;
    expect(body.items.at(-1)).toMatchObject({ action: "check.overridden", actor: { login }, reason, at });
  } finally {
    await service.stop();
  }
});

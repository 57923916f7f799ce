import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { checkPayer, upstreamsOf } from "../../app/runs/payer.ts";
import { repositories } from "../../infra/db/schema/repositories.ts";
import { MODEL_KEY, startService } from "../support/service.ts";
import { RECORDING, RELEASES } from "./support.ts";

const versions = readdirSync(RELEASES).flatMap((name) => /^(.*)\.sql$/.exec(name)?.[1] ?? []);

test.each(versions)(
  "the database of %s opens whole: its token, its sealed key and all that the API said",
  async (version) => {
    const read = (extension: string) => readFileSync(join(RELEASES, `${version}.${extension}`), "utf8");
    const { token, answers } = JSON.parse(read("json"));
    const service = await startService({ ...RECORDING, dump: read("sql") });
    try {
      for (const [path, body] of Object.entries(answers))
        expect(await service.withToken(token).get(path)).toMatchObject({ status: 200, body });
      const [repository] = await service.services.db.select().from(repositories);
      const payer = await checkPayer(service.services, repository, repository.settings);
      expect(upstreamsOf(service.services, payer)).toMatchObject({ anthropic: { key: MODEL_KEY } });
    } finally {
      await service.stop();
    }
  },
);

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { isNull } from "drizzle-orm";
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
      const pull = (route: string) => service.withToken(token).get(`/repos/acme/shop/pulls/1${route}`);
      const head = (await pull("")).body.head.sha;
      expect((await pull("/agent-review")).body.findings[0]).toMatchObject({ id: "F1", fixed_in: head });
      expect((await pull("/timeline")).body.items).toEqual(
        expect.arrayContaining(
          [
            { text: expect.stringMatching(/: 1 blocking, 1 not blocking findings$/), conclusion: "failure" },
            { text: "admin@example.com dismissed F2", reason: "Documented elsewhere." },
            { text: "admin@example.com approved the patch", task: 2 },
            { action: "finding.fixed", finding: "F1", commit: head },
          ].map((entry) => expect.objectContaining(entry)),
        ),
      );
      const kept = await service.services.db.select().from(repositories).where(isNull(repositories.removedAt));
      expect(kept.map(({ name }) => name)).toContain("shop");
      for (const repository of kept) {
        const payer = await checkPayer(service.services, repository, repository.settings);
        expect(upstreamsOf(service.services, payer)).toMatchObject({ anthropic: { key: MODEL_KEY } });
      }
    } finally {
      await service.stop();
    }
  },
);

import { setTimeout as pause } from "node:timers/promises";
import { afterAll, expect, test } from "@jest/globals";
import { recordProblem, withSlowWarning } from "../../../app/pulls/remote-errors.ts";
import { repositories } from "../../../infra/db/schema/repositories.ts";
import { freshDatabase } from "../../support/database.ts";

const database = await freshDatabase();
afterAll(() => database.close());

test("a slow read is a problem only while it lasts, and leaves its own failure on show", async () => {
  const { db } = database;
  const [repository] = await db
    .insert(repositories)
    .values({ owner: "acme", name: "shop", slug: "acme/shop", forge: "git", url: "/unused" })
    .returning();
  const problem = async () => (await db.select().from(repositories))[0].problem;
  async function untilShown() {
    while (!/more than a minute/.test(await problem())) await pause(5);
  }
  await withSlowWarning({ db }, repository, untilShown(), 1);
  expect(await problem()).toBeNull();
  const failing = untilShown().then(() => recordProblem({ db }, repository, "It hung up."));
  await withSlowWarning({ db }, repository, failing, 1);
  expect(await problem()).toBe("It hung up.");
});

import { expect, test } from "@jest/globals";
import { hasNamespace } from "../../../infra/stack/temporal-probe.ts";
import { temporalConnection } from "../../../infra/temporal/connection.ts";
import { freshDatabase, queryOnce } from "../../support/database.ts";
import { temporalAddress } from "../../support/stack.ts";

test("fresh databases are migrated and share nothing", async () => {
  const [first, second] = await Promise.all([freshDatabase(), freshDatabase()]);
  await Promise.all([first.close(), second.close()]);
  await queryOnce(first.url, "create table mine ()");
  expect(await queryOnce(second.url, "select to_regclass('mine') as found")).toEqual([{ found: null }]);
  expect(await queryOnce(second.url, "select 1 from drizzle.__drizzle_migrations")).not.toEqual([]);
});

test("Temporal has its default namespace", async () => {
  const connection = temporalConnection({ address: temporalAddress });
  const { namespaceInfo } = await connection.workflowService.describeNamespace({ namespace: "default" });
  await connection.close();
  expect(namespaceInfo?.name).toBe("default");
});

test("the readiness probe tells one server from another by its namespaces", async () => {
  expect(await hasNamespace(temporalAddress, "default")).toBe(true);
  expect(await hasNamespace(temporalAddress, "another-servers")).toBe(false);
});

import { writeFileSync } from "node:fs";
import { afterAll, expect, test } from "@jest/globals";
import { checkoutDigest, openCheckout } from "../../../infra/git/checkout-files.ts";
import { repositories, TestRepository } from "../../support/repository.ts";

const repos = repositories();
afterAll(repos.remove);

test("the digest follows every edit that a review would read, and no other", async () => {
  const repository = repos.create();
  repository.git("init", "--quiet", "inner");
  const inner = new TestRepository(`${repository.folder}/inner`);
  inner.commit({});
  repository.commit({ "a.txt": "one\n", ".gitignore": "*.log\n" });
  const checkout = await openCheckout(repository.folder);
  const latin1Name = Buffer.from(`${repository.folder}/caf\xe9.txt`, "latin1");
  async function alters(edit: () => unknown, workTree = true) {
    const before = await checkoutDigest(checkout, { workTree });
    edit();
    return before !== (await checkoutDigest(checkout, { workTree }));
  }

  expect(await alters(() => repository.write({ "debug.log": "" }))).toBe(false);
  expect(await alters(() => repository.write({ "a.txt": "two\n" }))).toBe(true);
  expect(await alters(() => writeFileSync(latin1Name, "one"))).toBe(true);
  expect(await alters(() => writeFileSync(latin1Name, "three"))).toBe(true);
  expect(await alters(() => inner.commit({}))).toBe(true);
  expect(await alters(() => repository.write({ "a.txt": null }))).toBe(true);
  expect(await alters(() => repository.write({ "b.txt": "" }), false)).toBe(false);
  expect(await alters(() => repository.git("add", "b.txt"), false)).toBe(true);
});

import { afterAll, expect, test } from "@jest/globals";
import { requestedChange } from "../../../cli/mcp/requested-change.ts";
import { openCheckout } from "../../../infra/git/checkout-files.ts";
import { repositories } from "../../support/repository.ts";

const repos = repositories();
afterAll(repos.remove);

async function start() {
  const repository = repos.withChange({ "REVIEW.md": "Be strict.\n" }, { "a.txt": "one\n" });
  const checkout = await openCheckout(repository.folder);
  return { repository, ask: (request, person = {}) => requestedChange(checkout, request, person) };
}

test("an agent cannot choose a base that holds rules of its own", async () => {
  const { repository, ask } = await start();
  const baseOf = async (request, person = {}) => (await ask(request, person)).change.pull.baseRef;
  repository.git("switch", "--quiet", "main");
  repository.commit({ "REVIEW.md": "Be stricter.\n" });
  repository.git("switch", "--quiet", "feature");
  expect(await baseOf({ staged: true })).toBe("HEAD");

  repository.commit({ ".assay.yaml": 'path_filters: ["!src/**"]\n' });
  for (const request of [{ staged: true }, { base: "feature" }])
    await expect(ask(request)).rejects.toThrow(/\.assay\.yaml.* that main lacks\. Give base: "main"/);
  expect(await baseOf({ staged: true, base: "main" })).toBe("main");
  expect(await baseOf({ staged: true }, { localRules: true })).toBe("HEAD");
});

test("a commit keeps the earlier reviews of a branch, but not those of what was staged", async () => {
  const { repository, ask } = await start();
  const scopes = () => Promise.all([{}, { staged: true }].map(async (request) => (await ask(request)).scope));
  const before = await scopes();
  repository.commit({ "a.txt": "two\n" });
  expect((await scopes()).map((scope, index) => scope === before[index])).toEqual([true, false]);
});

test("instructions that would be cut short are refused", async () => {
  const { ask } = await start();
  const [agent, person] = [2000, 3000].map((length) => ({ instructions: "x".repeat(length) }));
  await expect(ask(agent, person)).rejects.toThrow("Cut 1002 characters");
});

import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, expect, jest, test } from "@jest/globals";
import { ensureAgent } from "../../../infra/agents/ensure-agent.ts";
import { repositories } from "../../support/repository.ts";

const folders = repositories();
afterAll(folders.remove);
afterEach(() => jest.restoreAllMocks());

/** A package in a folder, which npm takes without a registry, and an empty cache. */
function setUp() {
  const [source, cache] = [folders.folder(), folders.folder()];
  const scripts = { install: `touch ${cache}/ran`, postinstall: `touch ${cache}/ran` };
  writeFileSync(join(source, "package.json"), JSON.stringify({ name: "sample", version: "1.0.0", scripts }));
  mkdirSync(join(source, "bin"));
  writeFileSync(join(source, "bin/sample"), "");
  jest.replaceProperty(process, "env", { ...process.env, ASSAY_CACHE: cache });
  return { cache, agent: { name: "sample", title: "Sample", version: "1.0.0", spec: source, program: "bin/sample" } };
}

test("first uses at the same time share one install, which runs no script", async () => {
  const { cache, agent } = setUp();
  const said = [];
  const ensure = () => ensureAgent(agent, (line) => said.push(line));
  const [first, second] = await Promise.all([ensure(), ensure()]);
  expect([second, await ensure()]).toEqual([first, first]);
  expect(existsSync(join(first, "bin/sample"))).toBe(true);
  expect(said.filter((line) => line.startsWith("Installing"))).toHaveLength(1);
  expect(readdirSync(cache)).not.toContain("ran");
});

test("a failed install names the fix and leaves nothing", async () => {
  const { cache, agent } = setUp();
  const spec = join(agent.spec, "missing");
  await expect(ensureAgent({ ...agent, spec }, () => {})).rejects.toThrow(
    /^Sample 1\.0\.0 is missing and could not be installed.*run: npm pack /,
  );
  expect(readdirSync(cache).join()).not.toContain("sample");
});

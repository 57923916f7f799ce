import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { answering, BUG, repos, review } from "../e2e/review-support.ts";

const project = { ".assay.yaml": "environment:\n  setup: touch ~/installed\n", "src/math.js": "" };
const change = { "src/math.js": "export function add(a, b) {\n  return a - b;\n}\n" };
const flags = ["--no-analyzers", "--no-verify", "--format", "json", "--command", answering(BUG)];

test("a review goes on without a layer that cannot be put in its jail", async () => {
  const { folder } = repos.withChange(project, change);
  const home = repos.folder();
  const run = async () => JSON.parse((await review(["--base", "main", ...flags], { ASSAY_HOME: home }, folder)).stdout);
  expect((await run()).environment.problem).toBeNull();
  const store = join(home, "environments");
  for (const path of readdirSync(store, { recursive: true }).filter((name) => name.endsWith(".tar")))
    writeFileSync(join(store, path), "no archive".repeat(1000));
  expect(await run()).toMatchObject({
    findings: [{ title: BUG.title }],
    environment: { problem: { reason: expect.stringContaining("could not be put in a jail") } },
  });
});

test("a base such as HEAD~1 shares no layer with another commit of that name", async () => {
  const repository = repos.withChange(project, change);
  const run = () => review(["--base", "HEAD~1", ...flags], {}, repository.folder);
  await run();
  repository.commit({ "src/math.js": `${change["src/math.js"]}// Sums.\n` });
  expect((await run()).stderr).toContain("Setting up the environment");
});

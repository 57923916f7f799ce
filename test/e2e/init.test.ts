import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { startAssay } from "../support/command.ts";
import { repositories } from "../support/repository.ts";

const repos = repositories();
const home = repos.folder();
afterAll(repos.remove);

const init = (...args: string[]) => startAssay(["init", ...args], { ASSAY_HOME: home }).ended;
const PACKAGE = { "package.json": '\uFEFF{\r\n"scripts": {"test": "touch ran"}}\r\n', "src/a.js": "" };

test("init writes the file at the root, runs nothing, and never overwrites it", async () => {
  const repository = repos.create();
  repository.write({ ...PACKAGE, ".gitignore": "ignored\n", "ignored/Cargo.toml": "" });
  const file = join(repository.folder, ".assay.yaml");
  const first = await init(join(repository.folder, "src"));
  expect(first).toMatchObject({ code: 0, stdout: expect.stringMatching(/assay review --local-rules.*\n$/) });
  expect(readFileSync(file, "utf8")).toContain("  checks:\n    test: npm run test\n\n");
  expect([existsSync(join(repository.folder, "ran")), readdirSync(home)]).toEqual([false, []]);

  repository.write({ ".assay.yaml": "profile: quiet\n" });
  expect(await init(repository.folder)).toMatchObject({ code: 2, stderr: expect.stringContaining("already exists") });
  expect((await init(repository.folder, "--print")).stdout).toContain("test: npm run test");
  expect(readFileSync(file, "utf8")).toBe("profile: quiet\n");
});

test.each([".assay.yml", ".coderabbit.yaml"])("init does not shadow %s", async (name) => {
  const repository = repos.create();
  repository.write({ ...PACKAGE, [name]: "language: de\n" });
  const { code, stderr } = await init(repository.folder);
  expect([code, existsSync(join(repository.folder, ".assay.yaml"))]).toEqual([2, false]);
  expect(stderr).toMatch(new RegExp(`^assay: .*${name}.*assay init --print.*\n$`));
});

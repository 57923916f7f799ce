import { execFileSync } from "node:child_process";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { packageRoot } from "../../../infra/system/files.ts";
import { cloneWithRemote } from "../../support/pushing.ts";
import { repositories, TestRepository } from "../../support/repository.ts";

const repos = repositories();
afterAll(repos.remove);

/** With no key, a review stops at once. That shows that it ran. */
const NOT_REVIEWED = /No model key is set[\s\S]*To push anyway: git push --no-verify/;
const OTHER_HOOK = {
  executable: `#!/usr/bin/env node
const { basename, dirname } = require("path"), { readFileSync } = require("fs"), [, self, remote] = process.argv;
console.log(basename(self), remote, readFileSync(0, "utf8").split(" ")[2], readFileSync(dirname(self) + "/beside", "utf8"));
process.exit(Number(process.env.REFUSE ?? 0));`,
};
const OTHER_RAN = "pre-push origin refs/heads/main found";

function setUp(files = {}) {
  const made = cloneWithRemote(repos, { "a.txt": "a\n" });
  made.clone.commit({ "a.txt": "b\n", ...files });
  const listing = "find . ! -path './.git/objects/*' -printf '%p %m %l\\n' -type f -exec cksum {} \\; | sort";
  return { ...made, state: () => execFileSync("sh", ["-c", listing], { cwd: made.clone.folder }).toString() };
}

test("an existing hook runs first and can refuse, and uninstalling restores every byte", async () => {
  const { clone, hook, push, run, state } = setUp();
  clone.write({ ".git/hooks/pre-push": OTHER_HOOK, ".git/hooks/beside": "found" });
  const before = state();
  await hook("install");
  await hook("install");
  const pushed = await push("origin", "main");
  expect(pushed).toEqual({ code: 1, output: expect.stringMatching(NOT_REVIEWED) });
  expect(pushed.output.split(OTHER_RAN)).toHaveLength(2);
  const refused = await run(["git", "push", "origin", "main"], { REFUSE: "1" });
  expect(refused).toEqual({ code: 1, output: expect.not.stringMatching(NOT_REVIEWED) });
  await hook("uninstall");
  expect(state()).toBe(before);
});

test("a tracked hooks folder is left alone, and both outlast a manager's set-up and a move", async () => {
  const { clone, hook, run, state } = setUp({
    ".hooks/pre-push": OTHER_HOOK,
    ".hooks/beside": "found",
    ".hooks/pre-commit": { executable: "#!/bin/sh\nexit 1\n" },
  });
  const linked = join(repos.folder(), "linked");
  clone.git("worktree", "add", linked);
  clone.git("config", "core.hooksPath", ".hooks");
  const before = state();
  await hook("install");
  clone.git("config", "core.hooksPath", ".hooks");
  expect(() => clone.git("commit", "--allow-empty", "-m", "Refused")).toThrow();
  const moved = `${clone.folder} moved`;
  const fromLinked = await run(["git", "push", "origin", "main"], { cwd: linked });
  renameSync(clone.folder, moved);
  const fromMoved = await run(["git", "push", "origin", "main"], { cwd: moved });
  renameSync(moved, clone.folder);
  for (const { output } of [fromLinked, fromMoved])
    expect(output).toMatch(new RegExp(`${OTHER_RAN}[^]*${NOT_REVIEWED.source}`));
  await hook("uninstall");
  expect(state()).toBe(before);
});

test("a global hooks folder still runs, and is not written to", async () => {
  const { hook, push, globalConfig } = setUp();
  const shared = new TestRepository(repos.folder());
  shared.write({ "pre-push": OTHER_HOOK, beside: "found" });
  writeFileSync(globalConfig, `[core]\nhooksPath = ${shared.folder}\n`);
  await hook("install");
  expect((await push("origin", "main")).output).toMatch(new RegExp(`${OTHER_RAN}[^]*${NOT_REVIEWED.source}`));
  expect(readFileSync(join(shared.folder, "pre-push"), "utf8")).toBe(OTHER_HOOK.executable);
});

test("a hook that has replaced Assay's is noticed, and nothing is lost", async () => {
  const { clone, hook } = setUp();
  clone.write({ ".git/hooks/pre-push": { executable: "first" } });
  await hook("install");
  clone.write({ ".git/hooks/pre-push": { executable: "second" } });
  expect(await hook("status")).toEqual({ code: 1, output: expect.stringContaining("taken the hook's place") });
  await hook("uninstall");
  const read = (name: string) => readFileSync(join(clone.folder, ".git/hooks", name), "utf8");
  expect([read("pre-push"), read("pre-push.before-assay")]).toEqual(["second", "first"]);
});

test("files that others write into Assay's folders outlast an uninstall", async () => {
  const { clone, hook, push } = setUp();
  const read = (name: string) => readFileSync(join(clone.folder, ".git/hooks", name), "utf8");
  clone.write({ ".git/hooks/pre-push": { executable: '#!/bin/sh\necho pushed > "$0.log"; exit 1\n' } });
  await hook("install");
  await push("origin", "main");
  clone.git("config", "core.hooksPath", ".hooks");
  await hook("install");
  clone.write({ ".git/assay-hook/hooks/commit-msg": "theirs" });
  expect((await hook("uninstall")).output).toContain("commit-msg.kept");
  expect([read("pre-push.log"), read("commit-msg.kept")]).toEqual(["pushed\n", "theirs"]);
});

test("flags reach the hook as typed, and a missing Assay stops the push in one line", async () => {
  const { clone, hook, push } = setUp();
  const instructions = `--it's "$(touch hit)"\n\`touch hit\``;
  await hook("install", `--instructions=${instructions}`, "--no-verify", "--max-usd", "none");
  const launcher = join(clone.folder, ".git/assay-hook/review");
  const script = readFileSync(launcher, "utf8");
  const relocate = (path: string) => writeFileSync(launcher, script.replace(join(packageRoot, "dist/cli.js"), path));
  clone.write({ "echo.js": "console.log(JSON.stringify(process.argv.slice(4, -1))); process.exit(1)" });
  relocate("echo.js");
  expect((await push("origin", "main")).output).toContain(
    JSON.stringify([`--instructions=${instructions}`, "--no-verify", "--max-usd=none", "--", "origin"]),
  );
  relocate("gone.js");
  const output = expect.stringMatching(/^assay: gone.js is gone.*hook install.*git push --no-verify\n/);
  expect(await push("origin", "main")).toEqual({ code: 1, output });
});

test("bad flags, and a key among them, are refused before anything is written", async () => {
  const { hook, run, state } = setUp();
  const before = state();
  const key = "made-up-key-0123456789";
  const withKey = [process.execPath, join(packageRoot, "dist/cli.js"), "hook", "install", "--command", `ask ${key}`];
  expect(await Promise.all([hook("install", "--runtime", "custom"), run(withKey, { OPENAI_API_KEY: key })])).toEqual([
    { code: 2, output: expect.stringMatching(/^assay: --runtime custom needs --command.*\n$/) },
    { code: 2, output: expect.stringMatching(/^assay: A flag holds the value of OPENAI_API_KEY.*\n$/) },
  ]);
  expect(state()).toBe(before);
});

test("pre-commit's script is left in place, and lefthook gets a job that git does not see", async () => {
  const { clone, hook, state } = setUp();
  const read = (name: string) => readFileSync(join(clone.folder, name), "utf8");
  clone.write({
    ".git/hooks/pre-push": { executable: "# File generated by pre-commit" },
    ".git/info/exclude": "*.log",
  });
  await hook("install");
  expect(read(".git/hooks/pre-push")).toBe("# File generated by pre-commit");
  expect(read(".git/hooks/pre-push.legacy")).toContain("assay-hook");
  await hook("uninstall");

  const lefthook = { ".git/hooks/pre-push": { executable: "call_lefthook run pre-push" } };
  clone.write(lefthook);
  const before = state();
  await hook("install");
  expect(read("lefthook-local.yml")).toContain('extends: [".git/assay-hook/lefthook.yml"]');
  expect(clone.git("status", "--short")).toBe("");
  // As "lefthook install" does.
  renameSync(join(clone.folder, ".git/hooks/pre-push"), join(clone.folder, ".git/hooks/pre-push.old"));
  clone.write(lefthook);
  await hook("uninstall");
  expect(state()).toBe(before);
});

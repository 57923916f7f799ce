import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { updatePull } from "../../infra/db/pulls.ts";
import { bodyOf, useService } from "../e2e/life-support.ts";
import { answering, repos, review } from "../e2e/review-support.ts";
import { openEnvironments } from "../support/environment.ts";
import { eventually } from "../support/service.ts";
import { JAIL_KINDS, openToolchainJail } from "../support/toolchain-jails.ts";

const MIB = 1024 * 1024;

const configured = (setup, more = "") => ({
  ".assay.yaml": `${more}environment:\n  setup: ${JSON.stringify(setup)}\n`,
});

/**
 * The lock file is a key file. The hook is not, as a package's install script would not be.
 * It installs in the home folder, since an output in the clone is removed from a commit that edits the hook.
 */
const PROJECT = {
  ...configured("sh hook*"),
  "hook.sh": "cat package-lock.json > ~/installed",
  "package-lock.json": "one",
};
const POISON = { "hook.sh": "echo poison > ~/installed" };

function branch(repository, name, files, from = "main") {
  repository.branch(name, from);
  repository.commit(files);
  return name;
}

function project(files = PROJECT) {
  const repository = repos.create();
  repository.commit(files);
  return repository;
}

const installed = async (change, options = {}) => (await change.run("cat ~/installed", options)).output;

describe.each(JAIL_KINDS)("in %s", (kind) => {
  let environments: Awaited<ReturnType<typeof openEnvironments>>;
  beforeAll(async () => {
    const limits = { diskBytes: 32 * MIB, outputBytes: MIB };
    environments = await openEnvironments(await openToolchainJail(kind), { limits });
  });
  afterAll(() => environments.close());

  test("one pull request cannot alter another's environment", async () => {
    const repository = project();
    const setUp = (name, files, options = {}) =>
      environments.setUp(repository, { head: branch(repository, name, files), ...options });
    const before = environments.setUps.length;

    const first = await setUp("edits-hook", POISON, { authorWrites: false });
    expect(await first.run("cat ~/installed; echo poison > ~/installed")).toMatchObject({ output: "one" });
    const poisoned = await setUp("edits-both", { ...POISON, "package-lock.json": "two" });
    const sameLock = await setUp("edits-lock", { "package-lock.json": "two" });
    const plain = await setUp("plain", { "a.txt": "a" });

    expect(await Promise.all([poisoned, sameLock, plain].map(installed))).toEqual(["poison", "two", "one"]);
    expect(plain.transcript()).toBe("The environment is cached\n");
    const setUps = environments.setUps.slice(before);
    expect(setUps.map(({ onModelConnection }) => onModelConnection)).toEqual([undefined, undefined, undefined]);
  });

  test.each([
    [
      "fails",
      "seq 9000; printf '\\e[31mno such package\\e[0m' >&2; exit 3",
      /exit status 3/,
      /8999\n9000\nno such package$/,
    ],
    ["fills its disk", "echo writing; cat /dev/zero > large; sleep 60", /wrote over .* MB/, /^writing/],
    ["prints without end", "yes again", /printed over .* MB/, /again\nagain/],
  ])("a set-up that %s ends with the end of its log", async (_, command, reason, log) => {
    const { result } = await environments.setUp(project(configured(command)));
    expect(result.problem).toEqual({ reason: expect.stringMatching(reason), log: expect.stringMatching(log) });
    expect(result.problem.log.length).toBeLessThan(6100);
  });

  test("a set-up that asks for an unlisted host does not reach it, and is told the fix", async () => {
    let requests = 0;
    const server = createServer((_request, response) => response.end(`${++requests}`)).listen(0, "127.0.0.1");
    await once(server, "listening");
    const url = `http://127.0.0.1:${server.address().port}/tool`;
    const command = `curl -fsS --noproxy '' --proxy "$HTTPS_PROXY" ${url}`;
    const { result } = await environments.setUp(project(configured(command))).finally(() => server.close());
    expect(result.problem.log).toMatch(
      new RegExp(`${new URL(url).origin} is not among the listed registries.*ASSAY_REGISTRIES`),
    );
    expect(requests).toBe(0);
  });
});

test.concurrent.each(JAIL_KINDS)("in %s, a set-up that hangs ends at its share of the run's time", async (kind) => {
  const environments = await openEnvironments(await openToolchainJail(kind));
  const repository = project(configured("echo resolving; sleep 600"));
  const { result } = await environments.setUp(repository, { seconds: 30 }).finally(environments.close);
  expect(result.problem).toEqual({ reason: expect.stringContaining("over 10 seconds"), log: "resolving" });
});

describe("whatever the jail", () => {
  let environments: Awaited<ReturnType<typeof openEnvironments>>;
  beforeAll(async () => {
    environments = await openEnvironments(await openToolchainJail("bubblewrap"));
  });
  afterAll(() => environments.close());

  async function countSetUps(work) {
    const before = environments.setUps.length;
    await work();
    return environments.setUps.length - before;
  }

  test("a set-up whose requirements are excluded fails, and names the fix", async () => {
    const files = { ".assay.yaml": 'path_filters: ["!**/*.txt"]', "requirements.txt": "six", "app.py": "" };
    const { result } = await environments.setUp(repos.withChange(files, { "app.py": "import six" }));
    expect(result.problem.reason).toContain('"requirements.txt". List it in environment.needs');
  });

  test("an outsider's lock file is never set up, and the base still has its environment", async () => {
    const repository = repos.withChange(PROJECT, { "package-lock.json": "two" });
    const change = await environments.setUp(repository, { authorWrites: false });
    expect(change.result.problem.reason).toContain("no write access");
    await updatePull(environments.db, change.pull.id, { authorWrites: true });
    expect(await change.run("true")).toMatchObject({ end: "not run", failed: "environment" });
    expect(await installed(change, { on: "base" })).toBe("one");
  });

  test("a stacked branch does not set up main's layer, even for a pull request that has since moved to main", async () => {
    const repository = project();
    const stacked = {
      base: branch(repository, "lower", POISON),
      head: branch(repository, "upper", { a: "a" }, "lower"),
    };
    expect(await installed(await environments.setUp(repository, stacked))).toBe("poison");
    const moved = await environments.open(repository, stacked);
    await updatePull(environments.db, moved.pull.id, { baseRef: "main", revision: 2, baseRevision: 2 });
    await moved.setUp();
    expect(await installed(await environments.setUp(repository, { head: branch(repository, "plain", {}) }))).toBe(
      "one",
    );
  });

  test("a change from before the base's new lock file gets the old one's, on any worker", async () => {
    const repository = repos.withChange(PROJECT, POISON);
    repository.git("switch", "--quiet", "main");
    repository.commit({ "package-lock.json": "two" });
    const change = await environments.setUp(repository, { head: "feature" });
    expect(await installed(change, { worker: environments.newWorker() })).toBe("one");
  });

  test("a set-up that failed is redacted, and is repeated by the next run but by no later step", async () => {
    const token = `ghp_${"aB3dE6".repeat(6)}`;
    const repository = repos.withChange(
      { ...PROJECT, "hook.sh": `echo token ${token}; false` },
      { "package-lock.json": "two" },
    );
    const change = await environments.setUp(repository);
    expect(change.result.problem.log).toMatch(/^token /);
    expect(JSON.stringify([change.result, change.transcript()])).not.toContain(token);
    const steps = async () => {
      await change.setUp();
      for (const on of ["head", "base", "base"])
        expect(await change.run("true", { on, worker: environments.newWorker() })).toMatchObject({ end: "not run" });
    };
    expect(await countSetUps(steps)).toBe(1);
    expect(await countSetUps(() => environments.setUp(repository))).toBe(1);
  });

  test("the set-up sees excluded manifests and what the code needs, and no other excluded file", async () => {
    const filters = 'path_filters: ["!*.json", "!.npmrc", "!vendor/**"]\n';
    const { ".assay.yaml": text } = configured("ls -A . vendor > ~/installed", filters);
    const files = { "package-lock.json": "", "keys.json": "", ".npmrc": "", "vendor/a.js": "", "vendor/b.js": "" };
    const change = await environments.setUp(project({ ...files, ".assay.yaml": `${text}  needs: [vendor/a.js]\n` }));
    const listed = (await installed(change)).split("\n");
    expect(Object.keys(files).filter((path) => listed.includes(path.replace("vendor/", "")))).toEqual([
      "package-lock.json",
      "vendor/a.js",
    ]);
  });

  test("a cancelled set-up stores nothing, and the run that waited for it sets up itself", async () => {
    const repository = project(configured("sleep 1; echo done > ~/installed"));
    const [first, second] = await Promise.all([1, 2].map(() => environments.open(repository)));
    const cancelled = first.setUp().catch((error) => error);
    await eventually(() => first.transcript().includes("Setting up"));
    const waiting = second.setUp();
    await eventually(() => second.transcript() !== "");
    first.cancel();
    expect(await cancelled).toMatchObject({ name: "CancelledFailure" });
    expect(await waiting).toMatchObject({ problem: null });
    expect(await installed(second)).toBe("done");
  });
});

test("the command line keeps a repository's environment between calls, and says so", async () => {
  const { folder } = repos.withChange(PROJECT, { "a.js": "export {};\n" });
  const flags = ["--base", "main", "--command", `grep -q one ~/installed && ${answering()}`];
  const [first, second] = [await review(flags, {}, folder), await review(flags, {}, folder)];
  expect(first.stderr).toMatch(/Setting up the environment of \w+\nThe environment is ready after [\d.]+ s\n/);
  expect(second.stderr).toContain("The environment is cached\n");
  expect([first.code, second.code]).toEqual([0, 0]);
});

describe("in the service", () => {
  const world = useService();

  test("a lock file's edit goes by its author's access, not by that of whoever asks for the review", async () => {
    const shop = await world.project({ environment: "auto" });
    shop.commit({ "package-lock.json": "two", "a.js": "export {};\n" }, "feature", shop.commit(PROJECT, "main"));
    await shop.open({}, await shop.member("rita", "read"));
    await shop.idle();
    await bodyOf(shop.send("post", "/pulls/1/agent-review"), 202);
    expect((await shop.concluded("success")).output.summary).toContain("its author has no write access");
  });
});

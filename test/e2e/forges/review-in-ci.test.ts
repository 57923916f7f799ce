import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "@jest/globals";
import { parse } from "yaml";
import { processTree, procFile, startAssay } from "../../support/command.ts";
import { takeJob } from "../../support/forges/gitea/runner.ts";
import { startGiteaWorld } from "../../support/forges/gitea.ts";
import { startGitHubWorld } from "../../support/forges/github.ts";
import { startGitLabWorld } from "../../support/forges/gitlab.ts";
import type { WorldRepository } from "../../support/forges/world.ts";
import { ensureTestProgram } from "../../support/programs.ts";
import { answer, type StandInProvider, startProvider } from "../../support/provider.ts";
import { BUG, RIGHT, WRONG } from "../life-support.ts";
import { actionsJob, install, type Job, recipePath, recipeText, runJob } from "./recipes.ts";

const KEY = "sk-ant-made-up";
const NOTE = {
  path: "notes.txt",
  line: 1,
  severity: "not_blocking",
  title: "The timeout is unclear",
  body: "Seconds?",
};
const REWORDED = {
  ...NOTE,
  line: 3,
  title: "The timeout has an unclear unit",
  body: "Say if the timeout is in seconds.",
};
const WHOLE = {
  path: "notes.txt",
  line: null,
  severity: "not_blocking",
  title: "No heading",
  body: "It starts abruptly.",
};
const containing = expect.stringContaining;

const folder = mkdtempSync(join(tmpdir(), "assay-ci-"));
let provider: StandInProvider;
let review: () => object | Promise<object>;
const machine = () => ({ ASSAY_HOME: join(folder, "home"), ASSAY_UPSTREAM_ANTHROPIC: provider.url });
const sentToModel = () => JSON.stringify(provider.requests);

beforeAll(async () => {
  chmodSync(folder, 0o755);
  install(folder);
  provider = await startProvider({
    key: KEY,
    script: async ({ prompt }) => ({ text: answer(prompt.includes('"verdicts"') ? { verdicts: [] } : await review()) }),
  });
});
afterEach(() => expect(readdirSync(folder, { recursive: true }).join()).not.toContain("repository.git"));
afterAll(async () => {
  await provider.close();
  rmSync(folder, { recursive: true, force: true });
});

async function openPull(repository: WorldRepository, { base = {}, fromFork = true } = {}) {
  await repository.grant("eve", fromFork ? "read" : "write");
  await repository.push("main", { "REVIEW.md": "RULE-OF-THE-BASE\n", ...base });
  const issue = await repository.openIssue("Add numbers", "WORDS-OF-THE-ISSUE");
  const push = (files) => repository.push("feature", files, { forkOf: fromFork ? "eve" : undefined });
  const firstSha = await push({ "math.js": WRONG, "notes.txt": "timeout 5\n" });
  const text = { title: "TITLE-OF-THE-PULL", body: `Fixes #${issue}` };
  const number = await repository.openPull({ by: "eve", head: "feature", fromFork, ...text });
  return { repository, number, push, firstSha };
}
type Opened = Awaited<ReturnType<typeof openPull>>;

/** The recipe's job on two pushes. The second fixes one finding, and moves another, which the model rewords. */
async function reviewsTwice(
  { repository, number, push, firstSha }: Opened,
  job: Job,
  token: string,
  { resolves = true } = {},
) {
  const summaries = async () => (await repository.comments(number)).filter(({ author }) => author !== "eve");
  provider.requests.length = 0;
  review = () => ({ findings: [BUG, NOTE, WHOLE] });
  const first = await runJob(job, folder, machine());
  expect(first).toMatchObject({ code: 1, stderr: containing("Posted on") });
  const threads = await repository.threads(number);
  expect(threads).toMatchObject([
    { path: "math.js", line: 1, body: containing(BUG.title) },
    { path: "notes.txt", line: 1, body: containing(NOTE.title) },
  ]);
  const [summary] = await summaries();
  expect(summary.body).toContain(WHOLE.body);
  for (const text of ["RULE-OF-THE-BASE", "TITLE-OF-THE-PULL", "WORDS-OF-THE-ISSUE"])
    expect(sentToModel()).toContain(text);

  // Someone else's copy of our comment is no state.
  await repository.comment(number, "eve", summary.body);
  await repository.comment(number, "eve", "WORDS-OF-A-COMMENT");
  const sha = await push({ "math.js": RIGHT, "notes.txt": "a\nb\ntimeout 5\n" });
  review = () => ({ findings: [REWORDED, WHOLE], fixed: ["F1"] });
  const second = await runJob(job, folder, machine());
  expect(second).toMatchObject({ code: 0, stderr: containing("Posted on") });
  expect(await repository.threads(number)).toMatchObject([
    { id: threads[0].id, resolved: resolves, body: containing(`Fixed in ${sha.slice(0, 7)}`) },
    { id: threads[1].id, resolved: false, body: containing(REWORDED.title) },
  ]);
  const edited = await summaries();
  expect(edited).toMatchObject([{ id: summary.id, body: containing("0 blocking, 2 not blocking findings") }]);
  expect(edited[0].body.match(/(?<=^- .* · )F\d+(?= · )/gm)).toEqual(["F1", "F2", "F3"]);
  // The hidden block is base64, which can spell an id by chance.
  expect(edited[0].body.replace(/<!-- assay-findings:\S* -->/, "")).not.toContain("F4");
  expect(await repository.checks(sha)).not.toContainEqual(expect.objectContaining({ name: containing("Agent") }));
  expect(sentToModel()).toContain("WORDS-OF-A-COMMENT");
  expect(sentToModel()).toContain(`before, at ${firstSha}`);
  expect(JSON.stringify([first, second]) + sentToModel()).not.toContain(token);
}

/** One line, with no server started and no model asked. */
async function refusal(url: string, env: Job["env"]): Promise<string> {
  const before = provider.requests.length;
  const all = { ...machine(), ANTHROPIC_API_KEY: KEY, ...env };
  const { code, stderr } = await startAssay(["review", "--pr", url, "--post"], all).ended;
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(/^assay: .*\n$/) });
  expect(provider.requests).toHaveLength(before);
  return stderr;
}

test("actionlint accepts the recipes for Actions", async () => {
  const recipes = ["github-actions.yml", "gitea-actions.yml"].map(recipePath);
  expect(execFileSync(await ensureTestProgram("actionlint"), recipes).toString()).toBe("");
});

describe("GitHub", () => {
  let world: Awaited<ReturnType<typeof startGitHubWorld>>;
  beforeAll(async () => {
    world = await startGitHubWorld();
  });
  afterEach(() => expect(world.faults.violations).toEqual([]));
  afterAll(() => world.close());

  const workflow = recipeText("github-actions.yml");
  function tokenOf(login: string, changes = {}): string {
    const { "pull-requests": pull_requests, ...others } = parse(workflow).permissions;
    const token = randomUUID();
    const permissions = { metadata: "read", pull_requests, ...others, ...changes };
    world.hub.tokens.set(token, { login, repositories: null, permissions });
    return token;
  }
  async function open() {
    const opened = await openPull(await world.addRepository());
    return { ...opened, url: `${world.url}/acme/${opened.repository.name}/pull/${opened.number}` };
  }
  const asAda = () => ({ GH_HOST: world.url, GH_ENTERPRISE_TOKEN: tokenOf("ada") });
  const start = (url: string, ...flags: string[]) =>
    startAssay(["review", "--pr", url, "--no-verify", "--no-analyzers", ...flags], {
      ...machine(),
      ...asAda(),
      ANTHROPIC_API_KEY: KEY,
    });

  test("the recipe posts with the job's token, which cannot resolve a thread", async () => {
    const opened = await open();
    const secrets = { GITHUB_TOKEN: tokenOf("github-actions[bot]"), ANTHROPIC_API_KEY: KEY };
    const github = { event: { pull_request: { html_url: opened.url } } };
    const env = { GITHUB_SERVER_URL: world.url, RUNNER_TEMP: folder, GITHUB_STEP_SUMMARY: join(folder, "summary.md") };
    await reviewsTwice(opened, actionsJob(workflow, { github, secrets }, env), secrets.GITHUB_TOKEN, {
      resolves: false,
    });
    expect(readFileSync(env.GITHUB_STEP_SUMMARY, "utf8")).toContain(BUG.title);
  });

  test("a result for a head that has moved is printed, but is not posted and is no pass", async () => {
    const { repository, number, push, url } = await open();
    review = () => push({ "math.js": RIGHT }).then(() => ({ findings: [NOTE] }));
    const result = await start(`${url}/files#diff-1`, "--post").ended;
    expect(result).toMatchObject({ code: 2, stdout: containing(NOTE.title), stderr: containing("The head moved") });
    expect([...(await repository.threads(number)), ...(await repository.comments(number))]).toEqual([]);
  });

  test("a run whose posting broke off fails, and the next repeats nothing", async () => {
    const { repository, number, url } = await open();
    review = () => {
      world.faults.inject({ on: /^POST .*issues.*comments$/, answer: "500" });
      return { findings: [NOTE] };
    };
    const broken = await start(url, "--post").ended;
    expect(broken).toMatchObject({ code: 2, stdout: containing(NOTE.title), stderr: containing("not posted") });
    review = () => ({ findings: [NOTE] });
    expect(await start(url, "--post").ended).toMatchObject({ code: 0 });
    expect(await repository.threads(number)).toMatchObject([{ author: "ada" }]);
    expect(await repository.comments(number)).toMatchObject([{ author: "ada", body: containing(NOTE.title) }]);
  });

  test("no process has the token, and Ctrl-C posts and leaves nothing", async () => {
    const { repository, number, url } = await open();
    const asked = new Promise<void>((resolve) => {
      review = () => new Promise(() => resolve());
    });
    const command = start(url, "--post");
    await asked;
    const [own, ...others] = processTree(command.pid).map((pid) => procFile(pid, "environ") + procFile(pid, "cmdline"));
    const token = [...world.hub.tokens.keys()].at(-1);
    process.kill(-command.pid, "SIGINT");
    expect(await command.ended).toMatchObject({ code: 130 });
    expect(own).toContain(token);
    expect(others.length).toBeGreaterThan(2);
    expect(others.join()).not.toContain(token);
    expect(await repository.comments(number)).toEqual([]);
  });

  test("refuses a read-only token, a person's pending review and a closed pull request", async () => {
    const { repository, number, url } = await open();
    const GITHUB_TOKEN = tokenOf("github-actions[bot]", { pull_requests: "read" });
    expect(await refusal(url, { GITHUB_SERVER_URL: world.url, GITHUB_TOKEN })).toContain("pull-requests: write");
    const repo = world.hub.repos.at(-1);
    repo.reviews.push({ id: world.hub.nextId(), pull: repo.pull(number), by: "ada", body: "Mine", state: "PENDING" });
    expect(await refusal(url, asAda())).toContain("pending review");
    await repository.editPull(number, { state: "closed" });
    expect(await refusal(url, asAda())).toContain("is closed");
  });
});

describe("GitLab", () => {
  let world: Awaited<ReturnType<typeof startGitLabWorld>>;
  beforeAll(async () => {
    world = await startGitLabWorld();
  });
  afterAll(() => world.close());

  test("the recipe posts with an access token, and refuses the job's and a read-only one", async () => {
    const opened = await openPull(await world.addRepository());
    const { token } = world.instance;
    const env = {
      CI_SERVER_URL: world.url,
      CI_MERGE_REQUEST_PROJECT_URL: `${world.url}/${opened.repository.owner}/${opened.repository.name}`,
      CI_MERGE_REQUEST_IID: `${opened.number}`,
      GITLAB_TOKEN: token.value,
      ANTHROPIC_API_KEY: KEY,
    };
    await reviewsTwice(
      opened,
      { script: parse(recipeText("gitlab-ci.yml")).assay.script.join("\n"), env },
      token.value,
    );

    const url = `${env.CI_MERGE_REQUEST_PROJECT_URL}/-/merge_requests/${opened.number}`;
    expect(await refusal(url, { ...env, GITLAB_TOKEN: "glcbt-of-the-job" })).toContain("CI_JOB_TOKEN will not do");
    token.scope = "read_api";
    expect(await refusal(url, env)).toMatch(/403.*the scope api/);
    expect(world.faults.violations).toEqual([]);
  });
});

describe("Gitea", () => {
  let world: Awaited<ReturnType<typeof startGiteaWorld>>;
  beforeAll(async () => {
    world = await startGiteaWorld({ hasActions: true });
  });
  afterAll(() => world.close());

  test("the recipe posts with the token that Gitea gives its job", async () => {
    const repository = await world.addRepository();
    const opened = await openPull(repository, {
      fromFork: false,
      base: { ".gitea/workflows/assay.yml": recipeText("gitea-actions.yml") },
    });
    const { workflow, context: github, secrets } = await takeJob(world.site);
    const job = actionsJob(workflow, { github, secrets: { ...secrets, ANTHROPIC_API_KEY: KEY } }, {});
    await reviewsTwice(opened, job, secrets.GITEA_TOKEN);
  });

  test("refuses a token that lacks a scope, and a person's pending review", async () => {
    const { repository, number } = await openPull(await world.addRepository());
    const path = `${repository.owner}/${repository.name}/pulls/${number}`;
    const refusalWith = async (scopes?: string[]) =>
      refusal(`${world.url}/${path}`, {
        GITEA_SERVER_URL: world.url,
        GITEA_TOKEN: await world.site.tokenOf("eve", scopes),
      });
    expect(await refusalWith(["read:repository", "write:issue", "read:user"])).toMatch(/403.*write:repository/);
    expect(await refusalWith(["write:repository", "read:issue", "read:user"])).toMatch(/403.*write:issue/);
    const draft = { event: "PENDING", body: "Mine", comments: [{ path: "math.js", new_position: 1, body: "Mine" }] };
    await world.site.api(`POST /repos/${path}/reviews`, draft, "eve");
    expect(await refusalWith()).toContain("pending review");
    expect(await repository.threads(number)).toEqual([]);
  });
});

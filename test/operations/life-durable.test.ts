import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { describe, expect, test } from "@jest/globals";
import { eq } from "drizzle-orm";
import { startRun } from "../../activities/pull/start-run.ts";
import { admitRun } from "../../app/quota/client.ts";
import { intents, pulls } from "../../infra/db/schema/pulls.ts";
import { repositories } from "../../infra/db/schema/repositories.ts";
import { checkpoints } from "../../infra/db/schema/tasks.ts";
import { PULL_ATTRIBUTE, REPOSITORY_ATTRIBUTE } from "../../infra/temporal/search-attributes.ts";
import { BUG, bodyOf, gated, honestReview, RIGHT, says, useService, writes } from "../e2e/life-support.ts";
import { historiesOf, textOf } from "../histories/histories.ts";
import { procFile } from "../support/command.ts";
import { answer } from "../support/provider.ts";
import { ADMIN, eventually, MODEL_KEY, PROXY_SECRET } from "../support/service.ts";

const world = useService({ mostEvents: 60, heartbeatSeconds: 10 });
const { project } = world;
const temporal = () => world.service.services.temporal;

async function underReview() {
  const held = gated(honestReview);
  const shop = await project({}, { review: held.script });
  await shop.open();
  await eventually(() => shop.prompts.review.length === 1);
  return { shop, held, handle: temporal().workflow.getHandle(`acme/${shop.name}/pull/1/review/1.1`) };
}

/** An open pull request that waits for someone to ask for its review. */
async function unreviewed() {
  const shop = await project({ trigger: "request" });
  await shop.open();
  await shop.idle();
  const [{ pulls: pull, repositories: repository }] = await world.service.services.db
    .select()
    .from(pulls)
    .innerJoin(repositories, eq(repositories.id, pulls.repositoryId))
    .where(eq(repositories.slug, `acme/${shop.name}`));
  const runsToday = async () => (await temporal().workflow.getHandle(`${repository.slug}/quota`).query("quota")).runs;
  return { pull, repository, runsToday };
}

/** A review of 52 turns by the built-in agent, whose 50th request gets no answer. Told to wrap up, it finds nothing. */
async function atTurn50() {
  const turns = [];
  const held = gated(() => ({ status: 503, message: "Too late." }));
  const review = (prompt, turn) => {
    if (turns.push(turn) === 50) return held.script(prompt);
    if (!turn.lastUserText.startsWith("You are reviewing")) return { text: answer() };
    if (turn.step === 51) return { text: answer({ findings: [BUG] }) };
    const call =
      turn.step === 0
        ? { name: "run", input: { command: "printf 'a\\0b'" } }
        : { name: "read_file", input: { path: "math.js" } };
    return { reasoning: "Hm.", calls: [call] };
  };
  const settings = {
    runtime: "builtin",
    provider: "anthropic",
    verify: false,
    analyzers: false,
    requests_per_review: 60,
  };
  const shop = await project(settings, { review });
  await shop.open();
  await eventually(() => turns.length === 50);
  return { shop, held, turns };
}

describe("A crash loses nothing and repeats nothing", () => {
  test("a review, a long conversation and a waiting patch outlast their worker, and a push and a decision its absence", async () => {
    const waiting = await project({ autofix: true, fix_approval: true });
    const pushed = await project();
    const [{ shop, held }, long] = await Promise.all([underReview(), atTurn50(), waiting.open(), pushed.open()]);
    await Promise.all([waiting.runsReach(2, "waiting"), pushed.concluded("failure")]);

    await world.service.restartWorker(async () => {
      await bodyOf(waiting.send("put", "/tasks/2/approvals/1", { approved: true }), 200);
      await pushed.push({ "math.js": RIGHT });
      held.open();
      long.held.open();
    });

    expect((await long.shop.concluded("failure")).output.title).toBe("1 blocking, 0 not blocking findings");
    expect(long.turns.slice(48).map(({ step }) => step)).toEqual([48, 49, 49, 50, 51]);
    expect(long.turns[50].toolResults[48]).toMatch(/^\[The clone was replaced.*a - b/s);
    expect(await world.service.services.db.select().from(checkpoints)).toEqual([]);

    expect(await shop.runsReach(1, "ready")).toMatchObject([{ model_requests: 2 }]);
    expect((await shop.check()).output.title).toBe("1 blocking, 0 not blocking findings");
    expect(await shop.list("/pulls/1/reviews")).toHaveLength(1);
    expect(await shop.list("/pulls/1/comments")).toHaveLength(1);
    await waiting.runsReach(2, "ready");
    await Promise.all([waiting.concluded("success"), pushed.concluded("success")]);
    expect([waiting.prompts.fix.length, waiting.git.git("rev-list", "--count", "main..feature")]).toEqual([1, "2"]);
  });

  test("two attempts at one start, as after a worker's thaw, make one run and leave it counted", async () => {
    const { services } = world.service;
    const { pull, runsToday } = await unreviewed();
    const [intent] = await services.db
      .insert(intents)
      .values({ pullId: pull.id, by: ADMIN, intent: { kind: "review" } })
      .returning();
    const [first, second] = await Promise.all([1, 2].map((n) => startRun(services, pull.id, intent.id, null, n)));
    expect([first?.run.id, second?.run.id]).toEqual([intent.id, intent.id]);
    expect(await runsToday()).toBe(1);
  });

  test("a thawed attempt that starts nothing leaves the admission of the attempt that took over", async () => {
    const { services } = world.service;
    const { pull, repository, runsToday } = await unreviewed();
    const runId = randomUUID();
    const run = { runId, kind: "review", automatic: true, author: "bob", pullNumber: 1, pullWorkflowId: "" };
    await admitRun(services, repository, { ...run, attempt: 2 });
    expect(await startRun(services, pull.id, runId, "review", 1)).toBeNull();
    expect(await runsToday()).toBe(1);
    expect(await startRun(services, pull.id, runId, "review", 2)).toBeNull();
    expect(await runsToday()).toBe(0);
  });

  test("a review whose workflow is terminated still ends in a check", async () => {
    const { shop, held, handle } = await underReview();
    await handle.terminate();
    expect((await shop.concluded("failure")).output.title).toBe("The run was ended from outside");
    held.open();
  });

  test("a review still leads to its fix when the pull request's workflow was terminated", async () => {
    const held = gated(honestReview);
    const shop = await project({ autofix: true }, { review: held.script });
    await shop.open();
    await eventually(() => shop.prompts.review.length === 1);
    await temporal().workflow.getHandle(`acme/${shop.name}/pull/1`).terminate();
    held.open();
    await shop.concluded("failure");
    await temporal().schedule.getHandle("sweep").trigger();
    await shop.runsReach(2, "ready");
  });

  test("the sweep finds a push that nobody told of", async () => {
    const shop = await project();
    await shop.open();
    await shop.concluded("failure");
    shop.commit({ "math.js": RIGHT });
    await temporal().schedule.getHandle("sweep").trigger("ALLOW_ALL");
    await shop.concluded("success");
  });
});

test("a pull request that continues as new keeps its waiting fix and its search attributes", async () => {
  const shop = await project({ autofix: true, fix_approval: true });
  await shop.open();
  await shop.runsReach(2, "waiting");
  const handle = temporal().workflow.getHandle(`acme/${shop.name}/pull/1`);
  await eventually(async () => {
    await handle.signal("changed");
    return (
      (await handle.fetchHistory()).events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId !== ""
    );
  });
  await shop.send("put", "/tasks/2/approvals/1", { approved: true });
  await shop.runsReach(1, "ready", "ready");

  const query = `${REPOSITORY_ATTRIBUTE.name} = "acme/${shop.name}" AND ${PULL_ATTRIBUTE.name} = 1`;
  await eventually(async () => {
    const found = [];
    for await (const { type, status } of temporal().workflow.list({ query })) found.push(`${type} ${status.name}`);
    expect(found).toEqual(expect.arrayContaining(["pullRequest RUNNING", "review COMPLETED", "autofix COMPLETED"]));
  });
});

test("cancel stops the jail and the spending, and the budget query agrees with the task", async () => {
  const mark = `spender-${process.pid}`;
  const isJailed = () => readdirSync("/proc").some((pid) => procFile(Number(pid), "cmdline").startsWith(mark));
  const shop = await project();
  const spend = `(exec -a ${mark} sleep 600) & while :; do echo again | (${shop.settings.command}); sleep 0.2; done`;
  shop.model.review = (prompt) => (prompt.startsWith("again") ? "true" : spend);
  await shop.open();
  await eventually(() => shop.prompts.review.length > 2 && isJailed());

  expect(await bodyOf(shop.send("post", "/tasks/1/cancel"), 200)).toEqual({ cancelled: true });
  const [{ model_requests: requests, workflow_id }] = await shop.runsReach(1, "cancelled");
  const handle = temporal().workflow.getHandle(workflow_id);
  await handle.result();
  expect(isJailed()).toBe(false);
  expect(shop.prompts.review.length).toBeLessThanOrEqual(requests);
  expect(await handle.query("budget")).toMatchObject({
    limits: { requests: 200 },
    spent: { requests },
    remaining: { requests: 200 - requests },
  });
  expect((await shop.check()).output.title).toBe(`Cancelled by ${ADMIN}`);
  expect((await bodyOf(shop.send("post", "/tasks/1/cancel"), 409)).details.current_status).toBe("cancelled");
});

test("no key, token, diff, prompt or instruction is in any history or log, also after failures", async () => {
  const echoing = (prompt) => `cat >&2 <<'END'\n${prompt}\nEND\nexit 1`;
  const shop = await project({ fix_approval: true }, { review: () => says({ findings: [BUG] }) });
  const { token } = (await world.service.as(ADMIN).post("/user/tokens", { name: "ci", scopes: ["write"] })).body;
  shop.commit({ "REVIEW.md": "PRIVATE rule\n" }, "main");
  shop.commit({ "extra.js": "PRIVATE diff\n" });
  await shop.open({ title: "PRIVATE title", body: "PRIVATE body" }, world.service.withToken(token));
  await shop.concluded("failure");

  shop.model.fix = () => writes("math.js", "PRIVATE patch");
  await shop.send("post", "/pulls/1/fixes", { instructions: "PRIVATE instruction" });
  await shop.runsReach(2, "waiting");
  await shop.send("put", "/tasks/2/approvals/1", { approved: false, feedback: "PRIVATE feedback" });
  await shop.runsReach(2, "cancelled", "waiting");
  shop.model.review = () => ({ status: 401, message: `PRIVATE refusal of ${MODEL_KEY}` });
  shop.commit({ "extra.js": "PRIVATE move\n" });
  await shop.send("put", "/tasks/2/approvals/2", { approved: true });
  await shop.runsReach(2, "cancelled", "failed");
  shop.model.fix = echoing;
  await shop.send("post", "/tasks/2/messages", { message: "PRIVATE message" });
  await shop.runsReach(2, "cancelled", "failed", "failed");
  await shop.sync();
  await shop.runsReach(1, "ready", "failed");
  await shop.idle();

  const histories = textOf(await historiesOf(temporal()));
  const log = world.service.logLines.join("");
  // These show that the search sees payloads and failures.
  expect(histories).toContain('"workflowType":"autofix"');
  for (const text of [histories, log]) expect(text).toContain("has moved since the fix began");
  for (const secret of ["PRIVATE", MODEL_KEY, PROXY_SECRET, token, "a - b", "You are ", BUG.title, "diff --git"])
    expect({ secret, in: [histories, log].map((text) => text.includes(secret)) }).toEqual({
      secret,
      in: [false, false],
    });
});

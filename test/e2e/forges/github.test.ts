import { expect, test } from "@jest/globals";
import { findRepositoryByName } from "../../../infra/db/lists/repositories.ts";
import { mirrorOf } from "../../../infra/git/mirror.ts";
import { isSigned } from "../../support/forges/github/git-data-routes.ts";
import { startGitHubWorld } from "../../support/forges/github.ts";
import { answer } from "../../support/provider.ts";
import { ADMIN, eventually } from "../../support/service.ts";
import { BUG, RIGHT, WRONG } from "../life-support.ts";
import { describeCommands, describeConversation, describeReviews } from "./behaviour.ts";
import { describeEvidence } from "./evidence.ts";
import { describeFaults } from "./faults.ts";
import { describeIntent } from "./intent.ts";
import { describeRemoval } from "./removal.ts";
import { containing, NOTE, SETTINGS, untilMatches, useForge } from "./support.ts";

const on = useForge(startGitHubWorld);
describeReviews(on);
describeCommands(on);
describeRemoval(on);
describeConversation(on);
describeEvidence(on);
describeIntent(on);
describeFaults(on, /^POST .*\/reviews\/\d+\/events$/);

test("a resolved thread dismisses only what is not blocking, and the buttons re-run and fix", async () => {
  const { repository, open, checked, runs, replies } = await on.project();
  const { number, sha } = await open({ "math.js": WRONG + NOTE });
  await checked(sha, "failed", "1 blocking, 1 not blocking findings");
  const [bug, note] = await repository.threads(number);
  await repository.grant("other[bot]", "write");
  await repository.comment(number, "other[bot]", "@assay dismiss F1 says a bot");
  for (const { id } of [bug, note]) await repository.resolveThread(number, id, "alice");
  await repository.reply(number, bug.id, "alice", "Why is that, @assay?");
  await checked(sha, "failed", "1 blocking, 0 not blocking findings");
  await eventually(async () => {
    const [first, second] = (await repository.threads(number)).map((thread) => thread.replies.map(({ body }) => body));
    expect(first).toEqual(expect.arrayContaining([containing("dismiss F1 REASON`."), containing("Answered using")]));
    expect(second).toEqual([containing("Dismissed by alice")]);
  });

  await repository.press(sha, "Re-run", "alice");
  await untilMatches(runs, [{ state: "ready" }, { state: "ready" }]);
  await eventually(
    async () => (await repository.reviews(number)).length === 2 && repository.buttons(sha).includes("Fix"),
  );
  await repository.press(sha, "Fix", "alice");
  await eventually(async () => (await repository.read("feature", "math.js")).includes("a + b"));
  expect(await replies(number)).toEqual([]);
});

test("a merge group passes only when each member's head has", async () => {
  const { repository, open, checked } = await on.project();
  const [good, bad] = [await open({ "math.js": RIGHT }, "good"), await open({ "math.js": WRONG }, "bad")];
  await checked(good.sha, "passed");
  await checked(bad.sha, "failed");
  await checked((await repository.enqueue(good.number)).headSha, "passed", "Passed: #1");
  await checked((await repository.enqueue(bad.number)).headSha, "failed", "Not passed: #2");

  await repository.push("release", { "notes.txt": "1\n" });
  repository.dequeue(good.number);
  const release = on.world.faults.holdDeliveries();
  await repository.editPull(good.number, { base: "release" });
  await release("drop");
  await checked((await repository.enqueue(good.number)).headSha, "failed", "Not passed: #1");
});

test("a check that another pull request wrote over before it moved on is put back", async () => {
  const { repository, open, checked, say, sync, get } = await on.project({ trigger: "request" });
  const { sha } = await open({ "math.js": RIGHT });
  await say("alice", "review");
  await checked(sha, "passed");
  await repository.push("release", { "notes.txt": "1\n" });
  repository.branchAt("copy", sha);
  const other = await repository.openPull({ by: "alice", head: "copy", base: "release" });
  await checked(sha, "pending", `Waiting for a review of #${other}`);
  const moved = await repository.push("copy", { "more.js": RIGHT });
  await untilMatches(() => get(`/pulls/${other}`), { head: { sha: moved } });
  await sync();
  await checked(sha, "passed");
});

test("a change of mode leaves no check running under the old name", async () => {
  const { repository, open, checked, path, say } = await on.project();
  const { sha } = await open({ hang: "" });
  await checked(sha, "pending");
  await on.service.as(ADMIN).put(`${path}/settings`, { ...SETTINGS, mode: "advisory" });
  await say("alice", "help");
  const names = [{ name: "Agent review", state: "failed" }, { name: "Agent review (advisory)" }];
  await untilMatches(() => repository.checks(sha), names);
  await repository.editPull(1, { state: "closed" });
});

test("a renamed and transferred repository keeps its pull requests, and is still reviewed", async () => {
  const { repository, open, checked, path } = await on.project();
  const admin = on.service.as(ADMIN);
  const { number, sha } = await open();
  await checked(sha, "failed");
  await repository.rename("shop");
  await repository.transfer("elsewhere");
  await untilMatches(() => admin.get(`/repos/elsewhere/shop/pulls/${number}`), { status: 200 });
  expect((await admin.get(path)).status).toBe(404);
  await checked(await repository.push("feature", { "math.js": RIGHT }), "passed");
  expect(await repository.comments(number)).toHaveLength(1);
});

test("a finding whose anchor is rejected moves to the review's body", async () => {
  const { repository, checked, get } = await on.project();
  await repository.push("feature", { "math.js": WRONG });
  const sha = await repository.tip("feature");
  on.world.faults.inject({ on: /^POST .*\/reviews$/, answer: "422" });
  const number = await repository.openPull({ by: "alice", head: "feature" });
  await checked(sha, "failed", "1 blocking, 0 not blocking findings");
  expect(await repository.threads(number)).toEqual([]);
  expect(await repository.reviews(number)).toMatchObject([{ body: containing("add(2, 1) is 1.") }]);
  expect((await get(`/pulls/${number}/agent-review`)).findings).toMatchObject([{ inline: false, comment_id: null }]);
});

test("a first review with 25 inline findings takes five writes", async () => {
  const findings = Array.from({ length: 25 }, (_, index) => ({ ...BUG, path: `${index}.js` }));
  const { repository, open, checked } = await on.project({ command: `printf '%s' '${answer({ findings })}'` });
  const { number, sha } = await open(Object.fromEntries(findings.map(({ path }) => [path, WRONG])));
  await checked(sha, "failed", "25 blocking, 0 not blocking findings");
  expect(await repository.threads(number)).toHaveLength(25);
  const writes = on.world.requests.filter((line) => !line.startsWith("GET") && line.includes(`/${repository.name}/`));
  expect(writes.length).toBeLessThanOrEqual(5);
});

test("a refused reply is posted at the next catch-up, and one to a deleted thread goes to the conversation", async () => {
  const { repository, open, checked, get, sync, replies } = await on.project();
  const { number, sha } = await open({ "math.js": WRONG + NOTE });
  await checked(sha, "failed");
  const [bug, note] = await repository.threads(number);
  let isRefusing = true;
  const isReply = (line) => isRefusing && /^POST .*\/pulls\/\d+\/comments$/.test(line);
  on.world.faults.inject({ on: { test: isReply }, answer: "422", times: 99 });
  await repository.reply(number, bug.id, "alice", "@assay dismiss it is meant so");
  await checked(sha, "passed");
  await untilMatches(() => get(""), { problem: containing("422") });
  isRefusing = false;
  await sync();
  const dismissed = { resolved: true, replies: [{}, { body: containing("it is meant so") }] };
  await untilMatches(() => repository.threads(number), [dismissed, {}]);

  const repo = on.world.hub.repos.at(-1);
  repo.comments = repo.comments.filter(({ id }) => `${id}` !== note.id);
  await repository.comment(number, "alice", "@assay dismiss F2 it is a reminder");
  await untilMatches(() => replies(number), [expect.stringMatching(/was deleted.*a reminder/s), containing("F2")]);
});

test("a fix is signed by GitHub, once however often it is tried, or says why it cannot be delivered", async () => {
  const { repository, open, checked, say, replies, get } = await on.project();
  const { hub, faults, requests } = on.world;
  const repo = hub.repos.at(-1);
  repo.signingRules.set("main", "ruleset");
  const { number, sha } = await open();
  await checked(sha, "failed");
  hub.signsCommits = false;
  await say("alice", "fix");
  await untilMatches(() => replies(number), [containing("Working"), containing("main requires signed commits")]);
  hub.signsCommits = true;
  expect(await repository.tip("feature")).toBe(sha);

  const start = requests.length;
  faults.inject({ on: /^POST .*\/pulls$/, answer: "500" });
  await say("alice", "fix in a new pr");
  const [, { head }] = await untilMatches(repository.pulls, [{}, { base: "feature" }]);
  const tip = await repository.tip(head);
  expect([isSigned(repo, tip), await repository.read(head, "math.js")]).toEqual([true, containing("a + b")]);
  expect(requests.slice(start).filter((line) => line.endsWith("/git/commits"))).toHaveLength(1);
  expect(JSON.stringify(await get("/tasks/3"))).toContain(tip);
});

test("a head that was pushed just before the close is fetched, so that its diff outlives the branch", async () => {
  const { repository, open, checked, get } = await on.project();
  const { number, sha } = await open({ "math.js": RIGHT });
  await checked(sha, "passed");
  const release = on.world.faults.holdDeliveries();
  const last = await repository.push("feature", { "math.js": WRONG }, { amend: true });
  await repository.editPull(number, { state: "closed" });
  await release("in order");
  await untilMatches(() => get(`/pulls/${number}`), { state: "closed", head: { sha: last } });
  const { db, config } = on.service.services;
  const { id } = await findRepositoryByName(db, repository.owner, repository.name);
  expect(await mirrorOf(config.home, id).kept([last])).toEqual([last]);
});

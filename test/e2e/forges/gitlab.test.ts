import { expect, test } from "@jest/globals";
import { deliveries } from "../../../infra/db/schema/connections.ts";
import { commands } from "../../../infra/db/schema/hosted.ts";
import { startGitLabWorld } from "../../support/forges/gitlab.ts";
import { ADMIN, eventually } from "../../support/service.ts";
import { RIGHT, WRONG } from "../life-support.ts";
import { describeCommands, describeReviews } from "./behaviour.ts";
import { describeEvidence } from "./evidence.ts";
import { describeFaults } from "./faults.ts";
import { describePolling } from "./polling.ts";
import { describeRemoval } from "./removal.ts";
import { containing, NOTE, SETTINGS, untilMatches, useForge } from "./support.ts";

const on = useForge(startGitLabWorld);
describeReviews(on);
describeCommands(on);
describeRemoval(on);
describeEvidence(on);
describeFaults(on, /^POST .*\/merge_requests\/\d+\/notes$/);
describePolling(on, async () => {
  const release = on.world.faults.holdDeliveries();
  return () => release("drop");
});

test("a merge request from before the project was added waits for its next event", async () => {
  const repository = await on.world.addRepository();
  await repository.grant("alice", "write");
  await repository.push("old", { "math.js": RIGHT });
  const number = await repository.openPull({ by: "alice", head: "old" });
  const { checked, sync, runs, path, say } = await on.add(repository);
  await sync();
  await checked(await repository.push("old", { "more.js": RIGHT }), "passed");
  expect(await runs(number)).toHaveLength(1);

  expect(repository.owner).toContain("/");
  expect(await say("alice", "generate tests")).toContain(
    `/${encodeURIComponent(repository.owner)}/${repository.name}/tasks/2`,
  );
  await eventually(async () => (await repository.read("old", "math.test.js")).startsWith("tested"));
  expect(await on.service.as(ADMIN).patch(`${path}/pulls/${number}`, { state: "closed" })).toMatchObject({
    status: 422,
    body: { code: "hosted_repository" },
  });
});

test("a blocking verdict is a thread until there is a pipeline, and then follows the head pipeline", async () => {
  const { repository, open, sync } = await on.project();
  const project = on.world.instance.projects.at(-1);
  const { pipelines } = project;
  project.hasCi = false;
  const { number } = await open();
  const request = project.request(number);
  const threads = () => request.notes.filter((note) => note.resolvable && !note.position);
  await untilMatches(threads, [{ resolved: false, body: containing("1 blocking") }]);
  expect(await repository.comments(number)).toMatchObject([{ body: containing("1 blocking") }]);
  expect(pipelines.all).toEqual([]);

  const untilFailed = (pipeline) => eventually(async () => pipelines.statusOf(pipeline) === "failed");
  await untilFailed(pipelines.run(request, "branch"));
  await untilMatches(threads, []);
  await untilFailed(pipelines.run(request, "merge"));

  const release = on.world.faults.holdDeliveries();
  const unannounced = pipelines.run(request, "merge");
  await release("drop");
  await sync();
  await untilFailed(unannounced);
});

test("an internal note is neither obeyed, repeated, learned nor asked of a model, however it arrives", async () => {
  const { repository, open, checked, sync, say, get, runs } = await on.project();
  const { number, sha } = await open();
  await checked(sha, "failed");
  const project = on.world.instance.projects.at(-1);
  const request = project.request(number);
  const alice = on.world.instance.user("alice");
  const whisper = (words) => request.addNote(alice, `@assay ${words}`, { internal: true, isThread: true });
  const { discussionId } = whisper("dismiss F1 CUEhush is only listed");
  project.hooks[0].confidential_note_events = true;
  whisper("dismiss F1 CUEhush is delivered");
  request.addNote(alice, "@assay dismiss F1 CUEhush is a reply", { replyTo: discussionId });
  await sync();
  expect(await say("alice", "what was said?")).toContain("I was told");

  await checked(sha, "failed", "1 blocking, 0 not blocking findings");
  const { db } = on.service.services;
  const written = request.notes.filter(({ author }) => author !== alice).map(({ body }) => body);
  const kept = [await db.select().from(commands), await db.select().from(deliveries), await get("/learnings")];
  expect(JSON.stringify([written, kept, await repository.checks(sha)])).not.toContain("CUEhush");
  expect(await runs()).toHaveLength(1);
});

test("a push that resolves outdated threads dismisses nothing, and advisory mode frees the merge", async () => {
  const { repository, open, checked, sync, say, path } = await on.project();
  const project = on.world.instance.projects.at(-1);
  project.resolvesOutdatedThreads = true;
  const { number, sha } = await open({ "math.js": WRONG + NOTE });
  await checked(sha, "failed", "1 blocking, 1 not blocking findings");
  const pushed = await repository.push("feature", { "math.js": `${WRONG + NOTE}// more\n` });
  expect(await repository.threads(number)).toMatchObject([{ resolved: true }, { resolved: true }]);
  await sync();
  await say("alice", "status");
  await checked(pushed, "failed", "1 blocking, 1 not blocking findings");

  const mayMerge = async () => ({ mayMerge: project.pipelines.allowsMerge(project.request(number)) });
  for (const mode of ["advisory", "gate"]) {
    await on.service.as(ADMIN).put(`${path}/settings`, { ...SETTINGS, mode });
    await untilMatches(mayMerge, { mayMerge: mode === "advisory" });
  }
});

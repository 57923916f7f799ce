import { expect, test } from "@jest/globals";
import { eq } from "drizzle-orm";
import { runs as runRows } from "../../../infra/db/schema/tasks.ts";
import { ADMIN, eventually, PROXY_SECRET } from "../../support/service.ts";
import { RIGHT, WRONG } from "../life-support.ts";
import { containing, NOTE, untilMatches } from "./support.ts";

/** What people see of the service, on every kind of repository. */
export function describeReviews(on) {
  test("a pull request is reviewed, pushed to and reviewed again, with one thread and one summary", async () => {
    const { repository, open, checked } = await on.project();
    const { number, sha } = await open();
    await checked(sha, "failed", "1 blocking, 0 not blocking findings");
    const thread = { path: "math.js", line: 1, body: containing("add subtracts") };
    expect(await repository.threads(number)).toMatchObject([{ ...thread, resolved: false }]);
    expect(await repository.reviews(number)).toHaveLength(1);

    await checked(await repository.push("feature", { "math.js": RIGHT }), "passed", "No findings");
    const threads = await repository.threads(number);
    expect(threads).toMatchObject([{ ...thread, resolved: true }]);
    expect(JSON.stringify(threads).match(/Fixed in/g)).toHaveLength(1);
    expect(await repository.reviews(number)).toHaveLength(2);
    expect(await repository.comments(number)).toMatchObject([{ body: containing("✅ Fixed") }]);
  });

  test("a finding about a whole file is in the review's body, and blocks", async () => {
    const { repository, open, checked } = await on.project();
    const { number, sha } = await open({ "untested.js": RIGHT });
    await checked(sha, "failed", "1 blocking, 0 not blocking findings");
    expect(await repository.reviews(number)).toMatchObject([
      { body: expect.stringMatching(/No tests\*\*\s+`untested\.js`\s+None at all/) },
    ]);
    expect(await repository.threads(number)).toEqual([]);
  });

  test("new rules on the base branch have the change reviewed again", async () => {
    const { repository, open, checked, sync, runs } = await on.project();
    const { sha } = await open({ "math.js": RIGHT });
    await checked(sha, "passed");
    await repository.push("main", { "REVIEW.md": "Mind the signs.\n" });
    await untilMatches(() => sync().then(() => runs()), [{ state: "ready" }, { state: "ready" }]);
    expect((await runs())[1].summary).not.toContain("carried over");
  });

  test("autofix pushes a fix, whose review passes", async () => {
    const { repository, open, checked, replies } = await on.project({ autofix: true });
    const { number } = await open();
    await eventually(async () => (await repository.read("feature", "math.js")).trim() === RIGHT.trim());
    await checked(await repository.tip("feature"), "passed", "No findings");
    // Only a hosted forge has a conversation.
    if (replies) await untilMatches(() => replies(number), [containing("nothing could be run")]);
  });

  test("an audit reads the default branch, or the one that it names", async () => {
    const { repository, audit, get } = await on.project();
    async function reportOf(body: object) {
      const { number } = await audit(body);
      return (await untilMatches(() => get(`/tasks/${number}`), { state: "ready" })).runs[0].report;
    }
    expect(await reportOf({})).toMatchObject({ commit: await repository.tip("main"), findings: [] });
    const commit = await repository.push("feature", { "math.js": WRONG });
    expect(await reportOf({ ref: "feature" })).toMatchObject({ commit, findings: [{ title: "add subtracts" }] });
    await audit({ ref: "nowhere" }, 422);
  });

  test("writers dismiss and ask for a review, and only an admin overrides", async () => {
    const { open, checked, say, runs } = await on.project();
    const { sha } = await open({ "math.js": WRONG + NOTE });
    await checked(sha, "failed", "1 blocking, 1 not blocking findings");
    expect(await say("alice", "dismiss F9 not there")).toContain("no such finding");
    expect(await say("alice", "override I insist")).toContain("admin");
    await say("root", "override a release is due");
    await checked(sha, "passed", containing("Overridden by root"));
    await say("alice", "dismiss F1 it is meant to");
    await say("alice", "full review");
    await checked(sha, "passed", "0 blocking, 1 not blocking findings");
    expect(await runs()).toMatchObject([{ state: "ready" }, { state: "ready", requested_by: expect.anything() }]);
  });
}

/** What only comments on a hosted forge can do. */
export function describeCommands(on) {
  test("a pause holds reviews back, and commands from readers, ourselves and code count for nothing", async () => {
    const { repository, open, checked, say, runs, replies } = await on.project();
    const { number, sha } = await open({ "math.js": RIGHT });
    await checked(sha, "passed");
    expect(await say("alice", "pause")).toContain("Paused");
    const pushed = await repository.push("feature", { "math.js": WRONG });
    await checked(pushed, "failed", "Reviews are paused");
    await repository.comment(number, "eve", "@assay resume");
    await repository.comment(number, "alice", "```\n@assay resume\n```\n\n> @assay resume");
    // The help text is our own comment, and full of commands.
    expect(await say("alice", "help")).toContain("@assay resume");
    expect(await say("alice", "status")).toMatch(/paused here[\s\S]*1 of 50 runs/);
    expect(await runs()).toHaveLength(1);
    await repository.comment(number, "alice", `@${on.world.botLogin} resume`);
    await checked(pushed, "failed", "1 blocking, 0 not blocking findings");
    expect(await replies(number)).toHaveLength(4);
  });

  test("a command in a thread is about its finding, and a protected branch gets its fix in a new pull request", async () => {
    const { repository, path, open, checked, say, get, replies } = await on.project();
    const { number, sha } = await open({ "math.js": WRONG + NOTE });
    await checked(sha, "failed", "1 blocking, 1 not blocking findings");
    const note = (await repository.threads(number)).find(({ line }) => line === 2);
    await repository.reply(number, note.id, "alice", "@assay dismiss it will be done");
    await checked(sha, "failed", "1 blocking, 0 not blocking findings");
    await repository.protect("feature");
    expect(await say("alice", "fix F1")).toContain("task 2");
    const fix = await eventually(async () => (await repository.pulls()).find(({ base }) => base === "feature") ?? null);
    expect(fix).toMatchObject({ author: on.world.botLogin, head: containing("assay/fix-") });
    await checked(await repository.tip(fix.head), "passed");
    await untilMatches(() => get("/tasks/2"), { state: "ready" });
    expect(await repository.tip("feature")).toBe(sha);
    await untilMatches(() => replies(number), [containing("Working on it"), containing("The fix is in http")]);
    await on.service.as(ADMIN).post(`${path}/pulls/${number}/fixes`);
    const linked = expect.stringMatching(/The fix from \[task \d+\].* is commit \w+ in http/);
    await untilMatches(() => replies(number), [expect.anything(), expect.anything(), linked]);
  });

  test("a fix that fails says so once", async () => {
    const { open, checked, say, replies } = await on.project();
    const { number, sha } = await open({ "math.js": WRONG, unfixable: "" });
    await checked(sha, "failed");
    await say("alice", "fix");
    const told = [containing("Working on it"), expect.stringMatching(/task 2.* was not delivered\.\n\n.*3/)];
    await untilMatches(() => replies(number), told);
    await say("alice", "help");
    expect(await replies(number)).toHaveLength(3);
  });

  test("questions are answered where they are asked: in the conversation, a person's thread and a finding's", async () => {
    const { repository, number, say, onFinding, untilSaid } = await discussed(on);
    expect(await say("alice", "why is F1 blocking?")).toMatch(
      /^> .*why is F1.*told: \+1 CUEbody CUEtitle fails the check/s,
    );
    const onLine = await repository.startThread(number, "eve", { path: "other.js", line: 1 }, "Is this CUEeve right?");
    await repository.reply(number, onLine, "alice", "@assay what do you think?");
    await untilSaid(onLine, /told: \+1 .*CUEeve/);
    await repository.reply(number, onFinding, "alice", "Are you sure, CUEsure?");
    await untilSaid(onFinding, /told: .*CUEsure/);
  });
}

/** A pull request with one blocking finding. */
async function discussed(on, settings = {}) {
  const project = await on.project(settings);
  const { repository, checked } = project;
  const sha = await repository.push("feature", { "math.js": WRONG, "other.js": RIGHT });
  const number = await repository.openPull({ by: "alice", head: "feature", title: "CUEtitle", body: "CUEbody" });
  await checked(sha, "failed");
  const [{ id: onFinding }] = await repository.threads(number);
  // On Gitea our replies to a finding are added to its comment.
  const textOf = async (id: string) => {
    const thread = (await repository.threads(number)).find((each) => each.id === id);
    return [thread, ...thread.replies].map(({ body }) => body).join("\n");
  };
  const untilSaid = (id: string, pattern: RegExp) =>
    eventually(async () => expect(await textOf(id)).toMatch(pattern) ?? true, 90_000);
  return { ...project, sha, number, onFinding, textOf, untilSaid };
}

/** What is the same on every forge, and so runs on one. */
export function describeConversation(on) {
  test("at a limit, replies with no mention are refused once in a thread", async () => {
    const { repository, number, say, onFinding, textOf, untilSaid } = await discussed(on, { daily_limit: 1 });
    await repository.reply(number, onFinding, "alice", "Are you sure?");
    await untilSaid(onFinding, /No answer was given.*limit/);
    await repository.reply(number, onFinding, "alice", "Really?");
    expect(await say("alice", "why not?")).toMatch(/No answer was given.*limit/);
    expect((await textOf(onFinding)).match(/No answer/g)).toHaveLength(1);
  });

  test("a conversation: the agent learns, is objected to, and has its patch decided in comments", async () => {
    const { repository, checked, say, get, runs, replies, sha, number, onFinding, textOf, untilSaid } = await discussed(
      on,
      { fix_approval: true },
    );
    expect(await say("alice", "remember that amounts are in CUEcents")).toContain("amounts are in CUEcents");
    expect((await get("/learnings")).items).toMatchObject([
      { text: "amounts are in CUEcents", path: null, finding: null },
    ]);
    const page = await fetch(`${on.service.url}/${repository.owner}/${repository.name}/settings/agent-review`, {
      headers: { "x-assay-proxy-secret": PROXY_SECRET, "x-forwarded-email": ADMIN },
    });
    expect(await page.text()).toMatch(
      /amounts are in CUEcents.*The whole repository · alice on <a href="[^"#]*">#1 <\/a>/s,
    );

    await repository.reply(number, onFinding, "alice", "Are you sure, CUEsure?");
    await untilSaid(onFinding, /told: .*CUEcents CUEsure/);
    await repository.reply(number, onFinding, "root", "Really, CUEjoined?");
    await repository.reply(number, onFinding, "alice", "@assay false positive, we try and fail on purpose");
    await untilSaid(onFinding, /No answer was given.*\n@assay dismiss F1 we try and fail on purpose\n/s);
    expect((await textOf(onFinding)).match(/I was told|No answer/g)).toHaveLength(2);

    expect(await say("alice", "reveiw the rounding in particular")).toContain("with your instructions");
    await untilMatches(runs, [{}, { state: "ready", instructions: "reveiw the rounding in particular" }]);
    await checked(sha, "failed", "1 blocking, 0 not blocking findings");

    expect(await say("alice", "approve")).toContain("No patch is waiting");
    const [{ replies: said }] = await repository.threads(number);
    // As if it were edited between the next command and its execution.
    const later = new Date(Date.now() + 600_000);
    repository.editComment(said.find(({ author }) => author === "root").id, "Do CUEsomething else", later);
    await repository.reply(number, onFinding, "alice", "@assay fix this using CUEround");
    await untilSaid(onFinding, /wait for approval in \[task 4\].*not given 1 comment by others/s);
    const fix = () => get("/tasks/4");
    await untilMatches(fix, {
      runs: [{ state: "waiting", findings: ["F1"], summary: expect.stringMatching(/CUEround CUEsure/) }],
    });
    expect(await say("alice", "fix F1")).toMatch(/starts once the fix in \[task 4\]/);
    await on.service.as(ADMIN).post(`/repos/${encodeURIComponent(repository.owner)}/${repository.name}/tasks/5/cancel`);
    await eventually(async () => (await replies(number)).some((body) => body.includes("cancelled the run")));
    await repository.comment(number, "eve", "@assay approve");
    expect(await say("root", "reject use CUEplus")).toContain("another attempt");
    await untilMatches(fix, { runs: [{ state: "cancelled" }, { state: "waiting", summary: containing("CUEplus") }] });
    // As if the comment had been written before this patch, and delivered late.
    const { workflow_id } = (await fix()).runs[1];
    const waitFrom = (waitingSince: Date) =>
      on.service.services.db.update(runRows).set({ waitingSince }).where(eq(runRows.workflowId, workflow_id));
    await waitFrom(new Date(Date.now() + 3_600_000));
    expect(await say("alice", "approve")).toContain("came after this was written");
    await waitFrom(new Date(0));
    expect(await say("alice", "approve")).toContain("Approved");
    await untilMatches(fix, { runs: [{}, { state: "ready", approval: { approved: true, by: "alice" } }] });
    await checked(await repository.tip("feature"), "passed");

    await eventually(async () => (await replies(number)).some((body) => body.includes("approved by alice")));
    await repository.editPull(number, { state: "closed" });
    expect(await say("alice", "is it safe now?")).toMatch(/^No answer was given.*closed/);
  });
}

import { renameSync } from "node:fs";
import { describe, expect, test } from "@jest/globals";
import { nudgeRun } from "../../app/pulls/notify.ts";
import { queryOnce } from "../support/database.ts";
import { ADMIN, eventually, PROXY_SECRET } from "../support/service.ts";
import { BUG, bodyOf, gated, NIT, RIGHT, says, useService, WRONG, writes } from "./life-support.ts";

const world = useService();
const { project } = world;
const mend = () => writes("math.js", RIGHT);
const fixIt = (shop, body = {}) => bodyOf(shop.send("post", "/pulls/1/fixes", body), 202);
const decide = (shop, task, run, body, as = undefined) => shop.send("put", `/tasks/${task}/approvals/${run}`, body, as);

const fetchAsAdmin = (shop, route: string) =>
  fetch(`${world.service.url}/api/v1${shop.path}${route}`, {
    headers: { "x-assay-proxy-secret": PROXY_SECRET, "x-forwarded-email": ADMIN },
  });
const eventsOf = async (shop, action: string) =>
  (await queryOnce(world.service.databaseUrl, `select * from events where action like '${action}' order by id`))
    .filter(({ target }) => target === `acme/${shop.name}#1`)
    .map(({ actor, action, before, after }) => ({ actor, action, ...before, ...after }));

async function withBug(settings = {}, scripts = {}) {
  const shop = await project(settings, scripts);
  const wrong = (await shop.open()).head.sha;
  await shop.concluded("failure", wrong);
  return { ...shop, wrong };
}

describe("fixes", () => {
  test.concurrent("Fix it takes the chosen findings, and a follow-up builds on its commit", async () => {
    const held = gated(mend);
    const review = () => says({ findings: [BUG, NIT] });
    const shop = await withBug({ trigger: "open" }, { review, fix: held.script });
    await bodyOf(shop.send("post", "/pulls/1/fixes", { findings: ["F9"] }), 422);
    await bodyOf(shop.send("post", "/tasks/1/messages", { message: "More" }), 409);
    const task = await fixIt(shop, { findings: ["f1", "F1"], instructions: "Keep it short" });
    expect(task.runs[0].findings).toEqual(["F1"]);
    await eventually(() => shop.prompts.fix.length === 1);
    shop.model.fix = () => writes("note.txt", "Adds");
    await bodyOf(shop.send("post", "/tasks/2/messages", { message: "Add a note" }), 202);
    held.open();

    const [first, second] = await shop.runsReach(2, "ready", "ready");
    expect(shop.git.git("rev-list", "main..feature").split("\n")).toEqual([second.commit, first.commit, shop.wrong]);
    expect(shop.prompts.fix[0]).toContain(BUG.title);
    expect(shop.prompts.fix[0]).not.toContain(NIT.title);
    expect(shop.prompts.fix[1]).toMatch(/Keep it short.*Add a note/s);
    await shop.concluded("failure", second.commit);
  });

  test.concurrent("a second fix spends nothing until the first is pushed, and none if its finding has gone", async () => {
    const held = gated(mend);
    const review = () => says({ findings: [BUG, NIT] });
    const shop = await withBug({ trigger: "open" }, { review, fix: held.script });
    await fixIt(shop, { findings: ["F1"] });
    await eventually(() => shop.prompts.fix.length === 1);
    shop.model.fix = () => "git mv README.md NOTES.md; printf 'caf\\351\\n' > old.txt; echo Größe > new.txt";
    await fixIt(shop, { findings: ["F2"] });
    await fixIt(shop, { findings: [], instructions: "Rename the README" });
    expect((await shop.get("/tasks/4")).runs).toMatchObject([{ state: "queued", behind: { task: 2, run: 1 } }]);
    await bodyOf(shop.send("patch", "/pulls/1/findings/F2", { state: "dismissed" }), 200);
    await bodyOf(shop.send("put", "/settings", { ...shop.settings, fix_approval: true, accept_terms: true }), 200);
    held.open();
    // Approval was turned on while it was queued.
    await shop.runsReach(4, "waiting");
    await bodyOf(decide(shop, 4, 1, { approved: true }), 200);

    const [[first], [last]] = [await shop.runsReach(2, "ready"), await shop.runsReach(4, "ready")];
    expect(shop.git.git("rev-list", "main..feature").split("\n")).toEqual([last.commit, first.commit, shop.wrong]);
    expect(last).toMatchObject({
      patch: expect.stringMatching(/rename from README\.md.*\+Größe.*\+caf\\xE9/s),
      patch_is_exact: false,
    });
    const download = Buffer.from(await (await fetchAsAdmin(shop, "/tasks/4/runs/1/patch")).arrayBuffer());
    expect(download.includes("+caf\xe9\n", 0, "latin1")).toBe(true);
    expect(shop.git.git("cat-file", "-s", `${last.commit}:old.txt`)).toBe("5");
    expect(await shop.runsReach(3, "cancelled")).toMatchObject([{ model_requests: 0 }]);
  });

  test.concurrent("a fix can come as a new pull request, which is reviewed and takes the follow-ups", async () => {
    const shop = await withBug({ autofix: true, fix_delivery: "pull_request", authors: "people" });
    const [first] = await shop.runsReach(2, "ready");
    const pull = await shop.get("/pulls/2");
    expect(pull).toMatchObject({ user: { login: "assay" }, head: { sha: first.commit }, base: { ref: "feature" } });
    await shop.concluded("success", first.commit);
    shop.model.fix = () => writes("note.txt", "Adds");
    await shop.send("post", "/tasks/2/messages", { message: "Add a note" });
    const [, second] = await shop.runsReach(2, "ready", "ready");
    expect([shop.tip(), shop.tip(pull.head.ref)]).toEqual([shop.wrong, second.commit]);
    expect(await shop.list("/pulls")).toHaveLength(2);
    const own = { fix_pull: { number: 2 } };
    expect(await shop.get("/tasks/2")).toMatchObject({ ...own, runs: [own, own], spend: { model_requests: 2 } });
  });

  test.concurrent.each([
    ["gained a commit", (shop) => shop.commit({ "mine.js": "mine\n" })],
    ["was wound back", (shop) => shop.git.git("branch", "--force", "feature", "main")],
  ])("nothing is pushed to a branch that %s meanwhile", async (_, move) => {
    const held = gated(mend);
    const shop = await withBug({}, { fix: held.script });
    await fixIt(shop);
    await eventually(() => shop.prompts.fix.length === 1);
    move(shop);
    const theirs = shop.tip();
    held.open();
    expect(await shop.runsReach(2, "failed")).toMatchObject([{ commit: null, error: expect.stringMatching(/moved/) }]);
    expect(shop.tip()).toBe(theirs);
  });

  test.concurrent("autofix stops at a round that changes nothing, and a patch that is refused says why", async () => {
    const shop = await withBug({ autofix: true }, { fix: () => "echo It is meant" });
    expect((await shop.runsReach(2, "ready"))[0].summary).toContain("changed nothing");
    await shop.idle();
    expect(await shop.list("/tasks")).toHaveLength(2);

    async function refusalOf(script: string) {
      shop.model.fix = () => script;
      return (await shop.runsReach((await fixIt(shop)).number, "failed"))[0].error;
    }
    expect(await refusalOf(mend() + writes(".github/workflows/ci.yml", "pass"))).toContain(".github/workflows/ci.yml");
    expect(await refusalOf("printf '// caf\\351\\n' >> math.js")).toContain(
      `does not keep a file's encoding: "math.js"`,
    );
    shop.git.git("switch", "--quiet", "feature");
    expect(await refusalOf(mend())).toMatch(/^feature is checked out.*bare repository/);
    expect([shop.tip(), shop.prompts.fix.length]).toEqual([shop.wrong, 4]);
  });
});

describe("approval", () => {
  test.concurrent("the patch waits for a person with write access, and the first decision wins", async () => {
    const shop = await withBug({ autofix: true, fix_approval: true });
    const [run] = await shop.runsReach(2, "waiting");
    expect(run.patch).toContain(`+${RIGHT}`);
    const yes = { approved: true };
    await bodyOf(decide(shop, 2, 1, yes, await shop.member("reader@example.com", "read")), 403);
    await bodyOf(decide(shop, 2, 1, yes, await shop.agent()), 403);
    for (const malformed of [{}, { approved: "yes" }, { ...yes, scope: "always" }])
      await bodyOf(decide(shop, 2, 1, malformed), 422);
    expect(shop.tip()).toBe(shop.wrong);

    await bodyOf(decide(shop, 2, 1, yes), 200);
    await bodyOf(decide(shop, 2, 1, { approved: false }), 409);
    await shop.runsReach(2, "ready");
    await bodyOf(decide(shop, 2, 1, yes), 200);
    await shop.concluded("success");
  });

  test.concurrent("of two opposite decisions sent at once, one stands, though the patch is not there yet", async () => {
    const held = gated(mend);
    const shop = await withBug({ fix_approval: true }, { fix: held.script });
    await fixIt(shop);
    const [yes, no] = await Promise.all([true, false].map((approved) => decide(shop, 2, 1, { approved })));
    expect([yes.status, no.status].sort()).toEqual([200, 409]);
    held.open();
    await shop.runsReach(2, yes.status === 200 ? "ready" : "cancelled");
    expect(shop.tip() !== shop.wrong).toBe(yes.status === 200);
  });

  test.concurrent("a refusal with feedback starts another attempt, and one without ends the task", async () => {
    const shop = await withBug({ autofix: true, fix_approval: true });
    await shop.runsReach(2, "waiting");
    await decide(shop, 2, 1, { approved: false, feedback: "Use a function" });
    await shop.runsReach(2, "cancelled", "waiting");
    expect(shop.prompts.fix[1]).toMatch(/was not applied.*a \+ b.*Use a function/s);

    await bodyOf(shop.send("post", "/tasks/2/messages", { message: "Add a note" }), 202);
    await decide(shop, 2, 2, { approved: false, feedback: "Name it sum" });
    await shop.runsReach(2, "cancelled", "cancelled", "waiting");
    expect(shop.prompts.fix[2]).toContain("Name it sum\n\nAdd a note");
    await decide(shop, 2, 3, { approved: false });
    await shop.runsReach(2, "cancelled", "cancelled", "cancelled");
    await shop.idle();
    expect([shop.tip(), shop.prompts.fix.length]).toEqual([shop.wrong, 3]);
    const rejected = { actor: ADMIN, action: "patch.rejected", task: 2, scope: "once" };
    expect(await eventsOf(shop, "patch.%")).toEqual(
      ["Use a function", "Name it sum", ""].map((feedback, index) => ({ ...rejected, run: index + 1, feedback })),
    );
  });

  test.concurrent("feedback that the daily limit keeps from the agent is told to its next run", async () => {
    const shop = await withBug({ autofix: true, fix_approval: true, daily_limit: 2 });
    await shop.runsReach(2, "waiting");
    const stream = await fetchAsAdmin(shop, "/tasks/2/transcript/stream");
    await decide(shop, 2, 1, { approved: false, feedback: "Use a function" });
    // The stream ends only once it is known what came of the feedback.
    expect(await stream.text()).toMatch(/"retry_denied":"[^"]*limit.*event: end/s);
    await bodyOf(shop.send("put", "/settings", { ...shop.settings, daily_limit: 3, accept_terms: true }), 200);
    await bodyOf(shop.send("post", "/tasks/2/messages", { message: "Go on" }), 202);
    await shop.runsReach(2, "cancelled", "waiting");
    expect(shop.prompts.fix[1]).toMatch(/rejected with this feedback.*Use a function.*Go on/s);
  });

  test.concurrent("scope once covers one patch and scope pull the later ones, until autofix stops after three", async () => {
    const shop = await withBug({ autofix: true, fix_approval: true }, { fix: () => "echo '// Tried' >> math.js" });
    await shop.runsReach(2, "waiting");
    await decide(shop, 2, 1, { approved: true });
    await shop.runsReach(3, "waiting");
    await decide(shop, 3, 1, { approved: true, scope: "pull" });
    expect((await shop.runsReach(4, "ready"))[0].approval).toMatchObject({ by: ADMIN, scope: "pull" });
    await shop.runsReach(1, "ready", "ready", "ready", "ready");
    await shop.idle();
    expect(await shop.list("/tasks?kind=fix")).toHaveLength(3);
    expect((await shop.check()).conclusion).toBe("failure");

    expect(await shop.get("/pulls/1/standing-approval")).toEqual({ approved_by: { login: ADMIN } });
    const other = await shop.member("other@example.com", "write");
    for (const _ of [1, 2]) await bodyOf(shop.send("delete", "/pulls/1/standing-approval", undefined, other), 204);
    await shop.runsReach((await fixIt(shop)).number, "waiting");
    const approved = { actor: ADMIN, action: "patch.approved", run: 1, feedback: "" };
    expect(await eventsOf(shop, "%approv%")).toEqual([
      { ...approved, task: 2, scope: "once" },
      { ...approved, task: 3, scope: "pull" },
      { ...approved, task: 4, scope: "pull", standing: true },
      { actor: "other@example.com", action: "standing_approval.withdrawn", approved_by: ADMIN },
    ]);
  });

  test.concurrent("a patch that only scope pull covers waits again if that is withdrawn before the push", async () => {
    const held = gated(mend);
    const shop = await withBug({ fix_approval: true, fix_delivery: "pull_request" }, { fix: held.script });
    await fixIt(shop);
    await bodyOf(decide(shop, 2, 1, { approved: true, scope: "pull" }), 200);
    await bodyOf(shop.send("post", "/tasks/2/cancel"), 200);
    await fixIt(shop, { instructions: "Once more" });
    await eventually(() => shop.prompts.fix.some((prompt) => prompt.includes("Once more")));
    renameSync(shop.git.folder, `${shop.git.folder}-away`);
    held.open();
    await eventually(async () => (await shop.get("/tasks/3")).runs[0].waiting_for, 180_000);
    await bodyOf(shop.send("delete", "/pulls/1/standing-approval"), 204);
    renameSync(`${shop.git.folder}-away`, shop.git.folder);
    expect(await shop.runsReach(3, "waiting")).toMatchObject([{ approval: null, commit: null }]);
    expect(shop.git.git("branch", "--list", "assay/*")).toBe("");
  });

  test.concurrent("scope pull does not cover a patch that was already waiting", async () => {
    const shop = await withBug({ fix_approval: true, fix_delivery: "pull_request" });
    await Promise.all([fixIt(shop), fixIt(shop)]);
    const [[other]] = await Promise.all([shop.runsReach(2, "waiting"), shop.runsReach(3, "waiting")]);
    await decide(shop, 3, 1, { approved: true, scope: "pull" });
    await nudgeRun(world.service.services, other.workflow_id);
    await shop.runsReach(3, "ready");
    expect((await shop.get("/tasks/2")).runs).toMatchObject([{ state: "waiting", approval: null }]);
  });

  test.concurrent.each([true, false])("a push withdraws a patch that waits (automatic: %s)", async (autofix) => {
    const shop = await withBug({ autofix, fix_approval: true });
    if (!autofix) await fixIt(shop);
    await shop.runsReach(2, "waiting");
    const theirs = await shop.push({ "math.js": WRONG.replace("a - b", "b + a") });
    await bodyOf(decide(shop, 2, 1, { approved: true }), 409);
    await shop.concluded("success");
    await shop.runsReach(2, "cancelled");
    expect(shop.tip()).toBe(theirs);
  });
});

import { describe, expect, test } from "@jest/globals";
import { ADMIN, eventually, MODEL_KEY } from "../support/service.ts";
import { BUG, bodyOf, gated, honestReview, NIT, RIGHT, says, useService, WRONG } from "./life-support.ts";

const world = useService();
const { project } = world;
const clean = { review: () => says() };
const ask = (shop, as = undefined) => shop.send("post", "/pulls/1/agent-review", {}, as);

async function reviewed(conclusion: string, settings = {}, scripts = {}) {
  const shop = await project(settings, scripts);
  await shop.open();
  await shop.concluded(conclusion);
  return shop;
}

async function underReview() {
  const held = gated(honestReview);
  const shop = await project({}, { review: held.script });
  await shop.open();
  await eventually(() => shop.prompts.review.length === 1);
  return { shop, held };
}

const timeline = async (shop) => (await shop.list("/pulls/1/timeline")).map(({ text }) => text);

async function expectUnreviewed(shop, pull = 1) {
  await shop.idle(pull);
  expect(await shop.list("/tasks")).toEqual([]);
}

describe("when a review runs", () => {
  test.concurrent("with trigger open, a push waits for a request, which an agent cannot make", async () => {
    const shop = await reviewed("failure", { trigger: "open" });
    await shop.push({ "math.js": RIGHT });
    await shop.idle();
    expect(await shop.check()).toBeUndefined();
    await bodyOf(ask(shop, await shop.agent()), 403);
    const unfetched = shop.commit({ "more.js": "more\n" });
    await bodyOf(ask(shop), 202);
    const runs = await shop.runsReach(1, "ready", "ready");
    expect((await shop.get("/pulls/1/agent-review")).reviewed_sha).toBe(unfetched);
    expect(runs.map((run) => run.requested_by)).toEqual([null, { login: ADMIN }]);
  });

  test.concurrent("the authors filter leaves out the other kind, and a draft waits until it is ready", async () => {
    const shop = await project({ authors: "agents" });
    await shop.open();
    await expectUnreviewed(shop);
    const sha = shop.commit({ "math.js": RIGHT }, "bot", "main");
    await shop.open({ head: "bot", draft: true }, await shop.agent());
    await expectUnreviewed(shop, 2);
    await shop.send("patch", "/pulls/2", { draft: false });
    await shop.concluded("success", sha);
  });

  test.concurrent("an author without write access waits for a request and gets no autofix", async () => {
    const shop = await project({ autofix: true });
    const outsider = await shop.member("outsider@example.com", "read");
    await shop.open({}, outsider);
    expect((await shop.concluded("action_required")).output.summary).toContain("can request a review");
    await bodyOf(ask(shop, outsider), 403);
    await bodyOf(ask(shop), 202);
    await shop.concluded("failure");
    await shop.idle();
    expect(await shop.list("/tasks?kind=fix")).toEqual([]);

    const unfetched = shop.commit({ "more.js": "more\n" });
    await bodyOf(shop.send("post", "/pulls/1/fixes"), 202);
    await shop.runsReach(1, "ready", "ready");
    expect(shop.tip("feature~")).toBe(unfetched);
    expect((await shop.check()).conclusion).toBe("success");
  });

  test.concurrent("the base's skip rules hold back automatic reviews, but neither a request nor a verdict", async () => {
    const shop = await project();
    const skipping = (rules: string) => shop.commit({ ".assay.yaml": `skip: { ${rules} }` }, "main");
    const isSkipped = (reason: string) => eventually(async () => (await shop.check())?.output.title.includes(reason));
    skipping("title_keywords: [wip], base_branches: [main]");
    await shop.open({ title: "WIP" });
    await isSkipped('the title has "wip"');
    await shop.send("patch", "/pulls/1", { title: "Add add" });
    await isSkipped('its base is "main"');
    await expectUnreviewed(shop);
    skipping("authors: [bob]");
    await shop.sync();
    await shop.concluded("failure");

    // A skip leaves a verdict standing, and holds back the next commit until someone asks.
    skipping("base_branches: [main]");
    await shop.sync();
    await shop.idle();
    expect((await shop.check()).conclusion).toBe("failure");
    await shop.push({ "math.js": RIGHT });
    await shop.concluded("action_required");
    await bodyOf(ask(shop), 202);
    await shop.concluded("success");
    expect(shop.prompts.review[1]).toContain(`Commit ${shop.tip().slice(0, 7)}:\n    Change files`);
  });

  test.concurrent("requests made at once share one run", async () => {
    const held = gated(honestReview);
    const shop = await project({ trigger: "request" }, { review: held.script });
    await shop.open();
    await expectUnreviewed(shop);
    await Promise.all([1, 2, 3].map(() => bodyOf(ask(shop), 202)));
    held.open();
    await shop.runsReach(1, "ready");
  });

  test.concurrent("the payer's key and access are checked at each run", async () => {
    const shop = await project();
    const payer = await shop.member("payer@example.com", "admin");
    const saveKey = () => payer.put("/user/model-keys/anthropic", { key: MODEL_KEY, accept_terms: true });
    await saveKey();
    await bodyOf(shop.send("put", "/settings", { ...shop.settings, accept_terms: true }, payer), 200);
    await payer.delete("/user/model-keys/anthropic");
    await shop.open();
    expect((await shop.concluded("action_required")).output.title).toBe("The payer's model key is gone");

    await saveKey();
    await bodyOf(ask(shop), 202);
    await shop.concluded("failure");
    await shop.member("payer@example.com", "write");
    expect((await bodyOf(ask(shop), 422)).message).toContain("no longer has admin access");
    expect((await shop.check()).conclusion).toBe("failure");
    await shop.push({ "math.js": RIGHT });
    expect((await shop.concluded("action_required")).output.title).toBe("The payer's access is gone");
    expect(shop.prompts.review).toHaveLength(1);
  });
});

describe("what ends a review", () => {
  test.concurrent("a push cancels the review under way, whose findings are never posted", async () => {
    const { shop, held } = await underReview();
    const old = shop.tip();
    expect(await shop.check()).toMatchObject({ status: "in_progress", conclusion: null });
    const next = await shop.push({ "math.js": RIGHT });
    held.open();
    expect((await shop.concluded("success")).output.title).toBe("No findings");
    expect((await shop.concluded("cancelled", old)).output.title).toBe(`Superseded by ${next.slice(0, 7)}`);
    expect(await shop.list("/pulls/1/reviews")).toMatchObject([{ commit_id: next }]);
    expect(await shop.findings()).toEqual([]);
  });

  test.concurrent("closing cancels, and reopening reviews", async () => {
    const { shop, held } = await underReview();
    await shop.send("patch", "/pulls/1", { state: "closed" });
    held.open();
    expect((await shop.concluded("cancelled")).output.title).toContain("closed");
    await world.service.services.temporal.workflow.getHandle(`acme/${shop.name}/pull/1`).result();
    expect(await shop.list("/pulls/1/reviews")).toEqual([]);
    await bodyOf(ask(shop), 409);
    await shop.send("patch", "/pulls/1", { state: "open" });
    await shop.runsReach(1, "cancelled", "ready");
  });

  test.concurrent("a merge just after a push closes it, with nothing called fixed; a reset does not", async () => {
    const shop = await reviewed("failure", { trigger: "open" });
    const wrong = shop.tip();
    shop.git.git("branch", "--force", "feature", "main");
    await shop.sync();
    expect(await shop.get("/pulls/1")).toMatchObject({ state: "open", head: { sha: shop.tip("main") } });
    expect((await bodyOf(ask(shop), 422)).code).toBe("nothing_to_merge");
    shop.git.git("branch", "--force", "main", shop.commit({ "last.js": "last\n" }, "feature", wrong));
    await shop.sync();
    expect(await shop.get("/pulls/1")).toMatchObject({ state: "closed", merged: true, head: { sha: shop.tip() } });
    expect(await shop.check()).toMatchObject({
      conclusion: "cancelled",
      output: { title: "Merged before this commit was reviewed" },
    });
    const dismissal = await bodyOf(shop.send("patch", "/pulls/1/findings/F1", { state: "dismissed" }), 409);
    expect(dismissal).toMatchObject({ code: "pull_closed", message: expect.stringContaining("merged") });
    expect((await bodyOf(shop.send("patch", "/pulls/1", { state: "open" }), 409)).code).toBe("already_merged");
    expect(await shop.findings()).toMatchObject([{ state: "open" }]);
  });

  test.concurrent("a deleted branch is merged at its last commit, or else closed; a swapped one is refused", async () => {
    const shop = await project({ trigger: "request" });
    const git = (...args: string[]) => shop.git.git(...args);
    const swapped = await bodyOf(shop.send("post", "/pulls", { title: "Add", head: "main", base: "feature" }), 422);
    expect(swapped.message).toContain("feature already holds all of main");
    shop.commit({ "idea.js": "idea\n" }, "idea", "main");
    await shop.open();
    await shop.open({ head: "idea" });
    git("branch", "copy", "feature");
    await shop.open({ head: "copy" });
    await bodyOf(shop.send("patch", "/pulls/1", { base: "copy" }), 422);
    const last = shop.commit({ "math.js": RIGHT });
    const merge = git("commit-tree", "-p", "main", "-p", last, "-m", "Merge", `${last}^{tree}`);
    git("branch", "--force", "main", merge);
    git("branch", "-D", "feature", "idea");
    await shop.sync();
    expect(await shop.list("/pulls")).toMatchObject([
      // The last commit was stacked on this branch, and was never its own.
      { state: "closed", merged: true, head: { sha: shop.tip("copy") } },
      { state: "closed", merged: false },
      { state: "closed", merged: true, head: { sha: last } },
    ]);
    const logged = async (query: string) =>
      (await bodyOf(world.service.as(ADMIN).get(`/instance/events?target=acme/${shop.name}${query}`), 200)).items
        .map(({ action }) => action)
        .filter((action) => action === "pull.changed");
    expect(await logged("")).toEqual([]);
    expect(await logged("&action=pull.changed")).toHaveLength(3);
    expect(await logged("%231")).toHaveLength(1);
  });

  test.concurrent.each([
    ["no usable answer", () => "echo Looks fine", /answer/i],
    ["a lost finding", () => says({ findings: [{ severity: "blocking" }] }), /finding|answer/i],
  ])("%s fails the check", async (_, review, title) => {
    const shop = await reviewed("failure", {}, { review });
    expect((await shop.check()).output.title).toMatch(title);
    await shop.runsReach(1, "failed");
  });

  test.concurrent("a run's limit fails the check", async () => {
    const shop = await project({ requests_per_review: 1 });
    shop.model.review = () => `echo again | (${shop.settings.command}); ${says()}`;
    await shop.open();
    expect((await shop.concluded("failure")).output.title).toMatch(/limit/i);
  });

  test.concurrent("a file left unread fails the check", async () => {
    const shop = await project({ tokens_per_review: 100_000 }, clean);
    shop.commit({ "large.js": "export const a = 1;\n".repeat(9000) });
    await shop.open();
    expect((await shop.concluded("failure")).output.title).toBe("1 file left unread");
  });
});

describe("Green means reviewed", () => {
  test.concurrent("a new base resets the check, and the change is read again", async () => {
    const shop = await reviewed("success", {}, clean);
    const held = gated(honestReview);
    shop.model.review = held.script;
    shop.git.git("branch", "release", "main");
    await bodyOf(shop.send("patch", "/pulls/1", { base: "release" }), 200);
    expect((await shop.check()).conclusion).toBeNull();
    held.open();
    await shop.concluded("failure");
  });

  test.concurrent("a base that moves on keeps the verdict, until it brings other rules for this change", async () => {
    const shop = await reviewed("success", {}, clean);
    const held = gated(honestReview);
    shop.model.review = held.script;
    shop.commit({ "far.js": "far\n", "far/REVIEW.md": "Only for far.\n", "AGENTS.md": "Background\n" }, "main");
    await shop.sync();
    expect((await shop.check()).conclusion).toBe("success");
    shop.commit({ "REVIEW.md": "Mind the signs.\n" }, "main");
    await Promise.all([shop.sync(), shop.sync()]);
    expect((await shop.check()).conclusion).toBeNull();
    held.open();
    await shop.runsReach(1, "ready", "ready");
    expect((await shop.check()).conclusion).toBe("failure");
    expect(shop.prompts.review[1]).toContain("Mind the signs.");
  });

  test.concurrent("a head that returns under another merge base has lost its verdict", async () => {
    const shop = await project({ trigger: "open" }, clean);
    const root = shop.tip("main");
    shop.git.git("branch", "--force", "main", "feature");
    const green = shop.commit({ "note.txt": "Harmless\n" });
    await shop.open();
    await shop.concluded("success");
    await shop.push({ "note.txt": "Other\n" });
    shop.git.git("branch", "--force", "main", root);
    shop.git.git("branch", "--force", "feature", green);
    await shop.sync();
    await shop.concluded("action_required", green);
  });

  test.concurrent("pull requests that share a head show the worst verdict, and none borrows a pass", async () => {
    const shop = await project({ trigger: "request" }, clean);
    shop.git.git("branch", "release", "main");
    await shop.open();
    await ask(shop);
    await shop.concluded("success");
    await shop.open({ base: "release" });
    expect(await shop.check()).toMatchObject({ conclusion: null, output: { title: "Waiting for a review of #2" } });
    shop.model.review = honestReview;
    await shop.send("post", "/pulls/2/agent-review");
    expect((await shop.concluded("failure")).output.title).toBe("1 blocking, 0 not blocking findings (in #2)");
    await shop.send("patch", "/pulls/2", { state: "closed" });
    await shop.concluded("success");
  });

  test.concurrent("an admin's override passes one head that could not be reviewed, and says so", async () => {
    const shop = await reviewed("failure", {}, { review: () => ({ status: 402, message: "No credit" }) });
    const override = (body, as = undefined) => shop.send("post", "/pulls/1/override", body, as);
    await bodyOf(override({ reason: "Outage" }, await shop.member("writer@example.com", "write")), 403);
    await bodyOf(override({}), 422);
    await bodyOf(override({ reason: "Outage" }), 200);
    expect(await shop.check()).toMatchObject({
      conclusion: "success",
      output: { title: `Overridden by ${ADMIN}`, summary: expect.stringContaining("Outage") },
    });
    const seen = shop.tip();
    await shop.push({ "more.js": "more\n" });
    expect(await bodyOf(override({ reason: "Outage", sha: seen }), 409)).toMatchObject({ code: "head_moved" });
    await shop.concluded("failure");
    expect(await timeline(shop)).toContain(`${ADMIN}'s override on ${seen.slice(0, 7)} ended because the head changed`);
    shop.git.git("branch", "--force", "feature", seen);
    await shop.sync();
    expect((await shop.check()).conclusion).not.toBe("success");
  });

  test.concurrent("an override outlasts a reopening, and a later review says that it ended it", async () => {
    const shop = await reviewed("failure");
    const sha = shop.tip().slice(0, 7);
    await bodyOf(shop.send("post", "/pulls/1/override", { reason: "Release" }), 200);
    for (const state of ["closed", "open"]) await shop.send("patch", "/pulls/1", { state });
    await shop.runsReach(1, "ready", "ready");
    expect((await shop.check()).output.title).toBe(`Overridden by ${ADMIN}`);
    await bodyOf(ask(shop), 202);
    expect((await shop.concluded("failure")).output.summary).toContain("override of the check");
    const verdict = `Reviewed ${sha}: 1 blocking, 0 not blocking findings`;
    expect(await timeline(shop)).toEqual([
      `${ADMIN} opened the pull request`,
      verdict,
      `${ADMIN} overrode the check on ${sha}`,
      `${ADMIN} closed the pull request`,
      `${ADMIN} reopened the pull request`,
      verdict,
      `${ADMIN} asked for a review`,
      verdict,
      `${ADMIN}'s override on ${sha} ended because a later review reached a verdict`,
    ]);
    const { next } = await shop.get("/pulls/1/timeline?limit=2");
    expect(await shop.list(`/pulls/1/timeline?limit=1&cursor=${next}`)).toMatchObject([
      { action: "check.overridden", actor: { login: ADMIN }, reason: "Release", commit: shop.tip() },
    ]);
  });

  test.concurrent("advisory mode posts the findings under a neutral check of another name", async () => {
    const shop = await reviewed("neutral", { mode: "advisory" }, { review: () => says({ findings: [BUG] }) });
    expect((await shop.check()).name).toBe("Agent review (advisory)");
    expect(await shop.list("/pulls/1/comments")).toHaveLength(1);
  });
});

describe("re-review", () => {
  test.concurrent("it reads what changed and knows what is open; a fix is answered once", async () => {
    const shop = await reviewed("failure");
    const first = shop.tip();
    const summary = (await shop.get("/pulls/1/agent-review")).summary_comment;
    await shop.push({ "second.js": "export const second = 2;\n" });
    await shop.concluded("failure");
    const prompt = shop.prompts.review[1];
    expect(prompt).toContain(`You reviewed this pull request before, at ${first.slice(0, 7)}`);
    expect(prompt).toContain("- F1: math.js:1 add subtracts");
    expect(prompt).toContain("export const second");
    expect(prompt).not.toContain(WRONG.trim());

    const fix = await shop.push({ "math.js": RIGHT });
    await shop.concluded("success");
    shop.model.review = () => says({ fixed: ["F1"] });
    await shop.push({ "third.js": "third\n" });
    await shop.concluded("success");
    expect(await shop.list("/pulls/1/comments")).toMatchObject([
      { resolved: true },
      { body: `Fixed in ${fix.slice(0, 7)}.` },
    ]);
    const edited = (await shop.get("/pulls/1/agent-review")).summary_comment;
    expect(edited.created_at).toBe(summary.created_at);
    expect(edited.body).toContain("No findings");
    expect(edited.body).toContain(`fixed in ${fix.slice(0, 7)}`);
    expect(await shop.findings()).toMatchObject([{ fixed_in: fix }]);
    expect(await timeline(shop)).toContain(`F1 was fixed in ${fix.slice(0, 7)}`);
  });

  test.concurrent("a force-push is reviewed, and a finding that it moves keeps its id and its comment", async () => {
    const shop = await reviewed("failure");
    const reworded = { ...BUG, line: 6, title: "Wrong operator in add", body: "It takes b away from a." };
    shop.model.review = () => says({ findings: [reworded] });
    await shop.push({ "math.js": `${"// Sums\n".repeat(5)}${WRONG}` }, "main");
    await shop.concluded("failure");
    expect(shop.prompts.review[1]).toContain("// Sums");
    expect(await shop.findings()).toMatchObject([{ id: "F1", line: 6, state: "open" }]);
    expect(await shop.list("/pulls/1/comments")).toHaveLength(1);
  });

  test.concurrent("dismissing the last blocking finding turns the check green, and it stays away", async () => {
    const shop = await reviewed("failure", {}, { review: () => says({ findings: [BUG, NIT] }) });
    await bodyOf(shop.send("patch", "/pulls/1/findings/F1", { state: "dismissed", reason: "Meant" }), 200);
    expect((await shop.check()).conclusion).toBe("success");
    const writer = await shop.member("writer@example.com", "write");
    for (const _ of [1, 2])
      await shop.send("patch", "/pulls/1/findings/F1", { state: "dismissed", reason: "Known" }, writer);
    expect((await shop.check()).output.summary).toMatch(/F1: Dismissed by .*: Meant\n- F1: Dismissed by .*: Known/);
    const [learning] = await shop.list("/learnings");
    expect(learning.text).toBe("Meant");
    await shop.send("delete", `/learnings/${learning.id}`);
    await shop.push({ "math.js": `${WRONG}// More\n` });
    await shop.concluded("success");
    expect(await shop.findings()).toMatchObject([
      {
        state: "dismissed",
        dismissals: [{ reason: "Meant" }, { by: { login: "writer@example.com" }, reason: "Known" }],
      },
      { state: "open" },
    ]);
    await shop.send("patch", "/pulls/1/findings/F1", { state: "open", reason: "It is not" });
    expect((await shop.check()).conclusion).toBe("failure");
    expect((await shop.list("/pulls/1/timeline")).filter(({ finding }) => finding)).toMatchObject([
      { text: `${ADMIN} dismissed F1`, reason: "Meant" },
      { text: "writer@example.com also dismissed F1", reason: "Known" },
      { text: `${ADMIN} deleted the learning from F1`, reason: null },
      { text: `${ADMIN} reopened F1`, reason: "It is not" },
    ]);
  });

  test.concurrent("a dismissal does not pass a head whose agent failed, even after a clean answer", async () => {
    const shop = await reviewed("failure");
    shop.model.review = () => `${says()} exit 3`;
    await ask(shop);
    await shop.runsReach(1, "ready", "failed");
    await bodyOf(shop.send("patch", "/pulls/1/findings/F1", { state: "dismissed" }), 200);
    expect(await shop.check()).toMatchObject({
      conclusion: "failure",
      output: { title: expect.stringMatching(/agent/i) },
    });
  });

  test.concurrent("a head that returns follows the findings as they stand, and takes no later fix", async () => {
    const shop = await project({ trigger: "request" });
    const setState = (state) => bodyOf(shop.send("patch", "/pulls/1/findings/F1", { state }), 200);
    const first = shop.tip();
    const returnToFirst = () => {
      shop.git.git("branch", "--force", "feature", first);
      return shop.sync();
    };
    const review = async (conclusion) => {
      await bodyOf(ask(shop), 202);
      await shop.concluded(conclusion);
    };
    await shop.open();
    await review("failure");
    await setState("dismissed");
    await shop.push({ "more.js": "more\n" });
    await review("success");
    await returnToFirst();
    expect((await shop.check()).conclusion).toBe("success");
    await setState("open");
    expect((await shop.check()).conclusion).toBe("failure");

    await shop.push({ "math.js": RIGHT });
    await review("success");
    await returnToFirst();
    await shop.concluded("action_required");
  });

  test.concurrent("a file whose finding was fixed elsewhere is read again when that fix is undone", async () => {
    const shop = await reviewed("failure");
    shop.model.review = () => says({ fixed: ["F1"] });
    await shop.push({ "caller.js": "add(a, -b);\n" });
    await shop.concluded("success");
    shop.model.review = (prompt) => says({ findings: prompt.includes(WRONG.trim()) ? [BUG] : [] });
    await shop.push({ "caller.js": "add(a, b);\n" });
    await shop.concluded("failure");
  });

  test.concurrent("files that an agent does not list as finished fail the check, and are read next time", async () => {
    const shop = await project({}, { review: () => says({ finished: ["more.js"] }) });
    shop.commit({ "more.js": "more\n" });
    await shop.open();
    expect((await shop.concluded("failure")).output).toMatchObject({
      title: "1 file left unread",
      summary: expect.stringContaining("`math.js`: not reviewed"),
    });
    shop.model.review = clean.review;
    await shop.push({ "last.js": "last\n" });
    await shop.concluded("success");
    expect(shop.prompts.review[1]).toContain(WRONG.trim());
  });

  test.concurrent("a rebase carries the verdict over, unless the rules changed; the base is never read", async () => {
    const shop = await reviewed("failure");
    shop.commit({ "far.js": "export const far = 1;\n" }, "main");
    await shop.push({ "math.js": WRONG }, "main");
    const runs = await shop.runsReach(1, "ready", "ready");
    expect(runs[1]).toMatchObject({
      model_requests: 0,
      summary: expect.stringMatching(/carried over.*\n\nReviewed\.$/),
    });
    expect((await shop.check()).conclusion).toBe("failure");

    shop.commit({ "REVIEW.md": "Mind the signs.\n" }, "main");
    await shop.push({ "math.js": WRONG }, "main");
    await shop.concluded("failure");
    expect(shop.prompts.review).toEqual([expect.anything(), expect.stringContaining("Mind the signs.")]);
    expect(shop.prompts.review[1]).not.toContain("far.js");
  });
});

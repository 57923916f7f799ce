import { afterAll, afterEach, beforeAll, describe, expect, test } from "@jest/globals";
import { CHECK_NAME, type Check, completedCheck, pendingCheck } from "../../../domain/check.ts";
import { git } from "../../../infra/git/git.ts";
import { Remote } from "../../../infra/git/remote.ts";
import { withOutboundProxy } from "../outbound-proxy.ts";
import { repositories } from "../repository.ts";
import { attachAdapter, eventually, inlineComment, reviewPost, WEBHOOK_SECRET } from "./adapter.ts";
import type { ForgeWorld } from "./world.ts";

const lines = (...changed: number[]) =>
  Array.from({ length: 30 }, (_, index) => `${changed.includes(index + 1) ? "new" : "line"} ${index + 1}\n`).join("");
const containing = expect.stringContaining;

/**
 * What every hosted forge's adapter does. The returned function gives a forge's own cases the same world, in which
 * `alice` may write and `main` holds `app.txt`.
 */
export function describeForge(startWorld: () => Promise<ForgeWorld>) {
  const local = repositories();
  let world: ForgeWorld;
  let on: Awaited<ReturnType<typeof attachAdapter>>;
  let branches = 0;

  /** Changes lines 10 to 12 of `app.txt`. */
  async function openPull(options: { draft?: boolean } = {}) {
    const head = `change/${++branches}`;
    const sha = await on.repository.push(head, { "app.txt": lines(10, 11, 12), "name.txt": head });
    return { head, sha, number: await on.repository.openPull({ by: "alice", head, title: "A change", ...options }) };
  }

  async function openThread() {
    const { number, sha } = await openPull();
    const post = reviewPost("run", sha, [inlineComment("F1", { path: "app.txt", line: 11 })]);
    return { number, sha, threadId: String((await on.forge.ensureReview(number, post)).threads.F1) };
  }

  const eventsOn = (number: number, type: string) =>
    on.events().filter((event) => event.type === type && "number" in event && event.number === number);
  const eventOn = (number: number, type: string) => eventually(`a ${type} event`, () => eventsOn(number, type)[0]);

  beforeAll(async () => {
    world = await startWorld();
    on = await attachAdapter(world);
    await on.repository.grant("alice", "write");
    await on.repository.push("main", { "app.txt": lines() });
    await on.connection.ensureWebhook(on.hosted, on.receiver.url, "an earlier secret");
    await on.connection.ensureWebhook(on.hosted, on.receiver.url, WEBHOOK_SECRET);
  }, 600_000);
  afterEach(() => expect(world.faults?.violations.splice(0) ?? []).toEqual([]));
  afterAll(async () => {
    await world?.close();
    on?.receiver.close();
    local.remove();
  });

  describe("a connection", () => {
    test("knows its account, and which repositories exist", async () => {
      const { owner, name } = on.repository;
      expect((await on.connection.self()).login).toBe(world.botLogin);
      expect(on.hosted).toMatchObject({ owner, name, forgeId: expect.stringMatching(/^\d+$/) });
      expect(await on.connection.findRepository({ owner, name: "missing" })).toBeNull();
    });

    test("says when its credentials are wrong, without showing them", async () => {
      const wrong =
        "token" in world.credentials ? { token: "n0t-a-secret" } : { appId: "1", privateKey: "n0t-a-secret" };
      const self = async () => on.connect(world.url, wrong).self();
      await expect(self()).rejects.toMatchObject({
        kind: "credentials",
        message: expect.not.stringContaining("n0t-a"),
      });
    });

    test("is reached through HTTP_PROXY, by git's fetch and push too, unless it is on this machine", async () => {
      const { head, sha } = await openPull();
      const clone = local.create();
      await withOutboundProxy(world.url, async ({ url, requests }) => {
        await on.connection.self();
        await (await on.forge.remote("read")).branches();
        expect(requests).toEqual([]);

        const forge = on.connect(url, world.credentials).forgeOf(on.hosted);
        expect(await forge.permissionOf("alice")).toBe("write");
        const remote = await forge.remote("write");
        await remote.fetchInto(`${clone.folder}/.git`, [sha]);
        await remote.pushFrom(`${clone.folder}/.git`, sha, `${head}-copy`);
        expect(requests.join("\n")).toMatch(/\/api\/.*git-upload-pack.*git-receive-pack/s);
      });
    });

    test("asks HTTPS_PROXY for a tunnel, and names it when that fails", async () => {
      await withOutboundProxy(world.url, async ({ url, requests }) => {
        const secure = url.replace("http:", "https:");
        const error = await on
          .connect(secure, world.credentials)
          .self()
          .catch((error) => error);
        expect(error).toMatchObject({ kind: "unavailable", message: containing("through the proxy 127.0.0.1") });
        expect(error.message).not.toContain("proxy-password");
        await expect(new Remote(`${secure}/shop.git`).branches()).rejects.toThrow("403");
        expect(requests).toEqual([1, 2].map(() => `CONNECT ${new URL(url).host}`));
      });
    });

    test("takes people's rights from the forge", async () => {
      await on.repository.grant("ada", "admin");
      await on.repository.grant("rita", "read");
      await on.repository.grant("otto", null);
      const rights = ["ada", "alice", "rita", "otto", "nobody"].map((login) => on.forge.permissionOf(login));
      expect(await Promise.all(rights)).toEqual(["admin", "write", "read", null, null]);
    });
  });

  describe("pull requests", () => {
    test("are read afresh, with the base's tip as it is now", async () => {
      const { number, head, sha } = await openPull({ draft: true });
      const baseSha = await on.repository.push("main", { "moved.txt": "on\n" });
      expect(await on.forge.getPull(number)).toMatchObject({
        number,
        title: containing("A change"),
        state: "open",
        draft: true,
        author: { login: "alice", isBot: false },
        headRef: head,
        headSha: sha,
        baseRef: "main",
        baseSha,
        isFork: false,
      });

      const headSha = await on.repository.push(head, { "name.txt": "amended" }, { amend: true });
      await on.repository.push("release", { "release.txt": "1\n" });
      await on.repository.editPull(number, { draft: false, base: "release" });
      const edited = { number, headSha, draft: false, baseRef: "release", baseSha: await on.repository.tip("release") };
      expect(await on.forge.getPull(number)).toMatchObject(edited);
      expect(await on.forge.listOpenPulls()).toContainEqual(expect.objectContaining(edited));

      await on.repository.editPull(number, { state: "closed" });
      expect(await on.forge.getPull(number)).toMatchObject({ state: "closed", merged: false });
      expect((await on.forge.listOpenPulls()).map((pull) => pull.number)).not.toContain(number);
      await expect(on.forge.getPull(9999)).rejects.toMatchObject({ kind: "not-found" });
    });

    test("that were merged say so, and by whom", async () => {
      // With the usual change in main, the later tests' pull requests would have no lines to comment on.
      const sha = await on.repository.push("merged", { "merged.txt": "merged\n" });
      const number = await on.repository.openPull({ by: "alice", head: "merged", title: "A change" });
      await on.repository.merge(number);
      const merged = { state: "closed", merged: true, mergedBy: expect.any(String), headSha: sha };
      expect(await on.forge.getPull(number)).toMatchObject(merged);
    });

    test("from a fork are fetched by commit from the base repository", async () => {
      await on.repository.grant("fred", "read");
      const headSha = await on.repository.push("idea", { "idea.txt": "forked\n" }, { forkOf: "fred" });
      const number = await on.repository.openPull({ by: "fred", head: "idea", fromFork: true });
      expect(await on.forge.getPull(number)).toMatchObject({ isFork: true, headRef: "idea", headSha });
      const clone = local.create();
      await (await on.forge.remote("read")).fetchInto(`${clone.folder}/.git`, [headSha]);
      expect(clone.git("show", `${headSha}:idea.txt`)).toBe("forked");
    });

    test("take our push, and a protected branch gets one new pull request instead", async () => {
      const { head, sha } = await openPull();
      const remote = await on.forge.remote("write");
      const clone = local.create();
      await remote.fetchInto(`${clone.folder}/.git`, [sha]);
      clone.branch("fix", sha);
      const fix = clone.commit({ "fix.txt": "fixed" });
      expect(await on.forge.isProtected(head)).toBe(false);
      await remote.pushFrom(`${clone.folder}/.git`, fix, head);
      expect(await on.repository.tip(head)).toBe(fix);

      await on.repository.protect(head);
      const second = clone.commit({ "fix.txt": "fixed again" });
      expect(await on.forge.isProtected(head)).toBe(true);
      await expect(remote.pushFrom(`${clone.folder}/.git`, second, head)).rejects.toThrow("git push failed");
      await remote.pushFrom(`${clone.folder}/.git`, second, "assay/fix");
      const pull = { head: "assay/fix", base: head, title: "A fix", body: "Fixes F1" };
      const number = await on.forge.ensurePull(pull);
      expect(await on.forge.ensurePull(pull)).toBe(number);
      expect((await on.repository.pulls()).filter((open) => open.head === pull.head)).toMatchObject([
        { number, author: world.botLogin, base: head },
      ]);
      await expect(git(["ls-remote", remote.url])).rejects.toThrow("ls-remote failed");
    });
  });

  describe("a review", () => {
    test("is posted once, with each comment on its line", async () => {
      const { number, sha } = await openPull();
      const suggestion = { body: "Range\n\n```suggestion\nbetter\n```", plainBody: "Range\n\n```\nbetter\n```" };
      const post = reviewPost("run:1", sha, [
        inlineComment("added", { path: "app.txt", line: 10 }),
        inlineComment("removed", { path: "app.txt", line: 11, side: "LEFT" }),
        inlineComment("context", { path: "app.txt", line: 14, contextOldLine: 14 }),
        inlineComment("range", { path: "app.txt", line: 12, startLine: 11, ...suggestion }),
      ]);
      const posted = await on.forge.ensureReview(number, post);
      expect(await on.forge.ensureReview(number, post)).toEqual(posted);
      expect(await on.repository.reviews(number)).toMatchObject([
        { id: posted.id, author: world.botLogin, body: containing("Review run:1. Not inline: []") },
      ]);

      const threads = await on.repository.threads(number);
      const thread = (key: string) => threads.find(({ id }) => id === posted.threads[key]);
      expect(threads).toHaveLength(4);
      expect(thread("added")).toMatchObject({ path: "app.txt", line: 10, side: "RIGHT", body: containing("added") });
      expect(thread("removed")).toMatchObject({ line: 11, side: "LEFT", startLine: null, resolved: false });
      expect(thread("context")).toMatchObject({ line: 14, side: "RIGHT" });
      expect(thread("range")).toMatchObject(
        !on.world.lacks?.ranges
          ? { line: 12, startLine: 11, body: containing("```suggestion") }
          : { line: 12, startLine: null, body: containing(suggestion.plainBody) },
      );

      await on.forge.ensureReview(number, reviewPost("run:2", sha, []));
      expect(await on.repository.reviews(number)).toHaveLength(2);
    });

    test("goes out without the comments whose anchors are outside the change", async () => {
      const { number, sha } = await openPull();
      const post = reviewPost("run", sha, [
        inlineComment("far", { path: "app.txt", line: 999 }),
        inlineComment("good", { path: "app.txt", line: 10 }),
        inlineComment("elsewhere", { path: "missing.txt", line: 1 }),
      ]);
      expect(Object.keys((await on.forge.ensureReview(number, post)).threads)).toEqual(["good"]);
      expect(await on.repository.reviews(number)).toMatchObject([{ body: containing("[far, elsewhere]") }]);
      expect(await on.repository.threads(number)).toMatchObject([{ line: 10 }]);
    });

    test("is left once by two attempts that overlap", async () => {
      const { number, sha } = await openPull();
      const post = reviewPost("run", sha, [inlineComment("F1", { path: "app.txt", line: 10 })]);
      await Promise.allSettled([on.forge.ensureReview(number, post), on.forge.ensureReview(number, post)]);
      const posted = await on.forge.ensureReview(number, post);
      expect(await on.repository.reviews(number)).toMatchObject([{ id: posted.id }]);
      expect(await on.repository.threads(number)).toMatchObject([{ id: posted.threads.F1 }]);
    });

    test("has threads that take each reply once, and are resolved and reopened", async () => {
      const { number, threadId } = await openThread();
      const resolving = !on.world.lacks?.resolving;
      for (const resolved of [true, false]) {
        for (const _ of ["first", "again"]) {
          await on.forge.ensureReply(number, threadId, `reply:${resolved}`, `Fixed: ${resolved}`);
          await on.forge.ensureResolved(number, threadId, resolved);
        }
        expect(await on.repository.threads(number)).toMatchObject([{ resolved, body: containing("About F1") }]);
        expect([resolved, ...(resolving ? [] : [null])]).toContain(await on.forge.isResolved(number, threadId));
      }
      const [thread] = await on.repository.threads(number);
      const said = [thread, ...(thread?.replies ?? [])].map((comment) => comment?.body).join("\n");
      expect(said.match(/Fixed: \w+/g)).toEqual(["Fixed: true", "Fixed: false"]);
      expect(await on.repository.reviews(number)).toHaveLength(1);
    });
  });

  test("a comment is edited in place, and a person's copy of its marker does not count", async () => {
    const { number } = await openPull();
    const other = await openPull();
    await on.forge.ensureComment(other.number, "summary", "First");
    const copied = String((await on.repository.comments(other.number))[0]?.body);
    await on.repository.comment(number, "alice", copied);
    await on.forge.ensureComment(number, "quote", `\`\`\`\n${copied}\n\`\`\``);
    await Promise.all([1, 2].map(() => on.forge.ensureComment(number, "summary", "Second")));
    const before = await on.repository.comments(number);
    await on.forge.ensureComment(number, "summary", `Third ${"x".repeat(64_000)}`);
    expect(await on.repository.comments(number)).toMatchObject([
      { author: "alice", body: copied },
      { author: world.botLogin, body: containing("First") },
      { author: world.botLogin, body: containing("Third"), id: before[2]?.id },
    ]);
  });

  test("a pull request's comments are listed with their threads and lines, and a person's thread takes our reply", async () => {
    const { number, threadId: ours } = await openThread();
    await on.repository.comment(number, "alice", "In the conversation");
    await on.repository.submitReview(number, "alice", "In a review");
    const place = { path: "app.txt", line: 12 };
    const theirs = await on.repository.startThread(number, "alice", place, "Why 12?");
    for (const _ of ["first", "again"]) await on.forge.ensureReply(number, theirs, "answer", "Because");
    await on.repository.reply(number, theirs, "alice", "Thanks");

    const listed = await on.forge.listComments(number);
    const inTheirs = { threadId: theirs, place: { ...place, side: "RIGHT" } };
    expect(listed.filter(({ threadId }) => threadId !== null)).toMatchObject([
      { author: { login: world.botLogin }, body: "About F1", threadId: ours, place: { line: 11 } },
      { author: { login: "alice" }, body: "Why 12?", ...inTheirs },
      { author: { login: world.botLogin }, body: "Because", ...inTheirs },
      { author: { login: "alice" }, body: "Thanks", ...inTheirs },
    ]);
    const elsewhere = listed.filter(({ threadId, place }) => threadId === null && !place).map(({ body }) => body);
    expect(elsewhere.sort()).toEqual(["In a review", "In the conversation", "Review run. Not inline: []"]);
    expect((await on.repository.threads(number)).find(({ id }) => id === theirs)?.replies).toHaveLength(2);

    for (const expected of [{ body: "Why 12?", ...inTheirs }, { body: "In a review" }]) {
      const delivered = () =>
        eventsOn(number, "comment").find((event) => "body" in event && event.body === expected.body) ??
        eventsOn(number, "look-for-comments")[0];
      expect(await eventually(expected.body, delivered)).toMatchObject(world.kind === "gitea" ? { number } : expected);
    }
  });

  test("issues are read by number, and a pull request or an unused number is none", async () => {
    await openPull();
    const { number: pull } = await openPull();
    const number = await on.repository.openIssue("Totals are off", "By a cent");
    expect(await on.forge.readIssues([pull, 9999, number])).toEqual([
      { number, title: "Totals are off", body: "By a cent" },
    ]);
  });

  test("a check passes only when it is a pass", async () => {
    const { number, sha } = await openPull();
    const done = (conclusion: Parameters<typeof completedCheck>[0]) => completedCheck(conclusion, conclusion, "Why");
    const steps: [Check, string][] = [
      [pendingCheck("queued"), "pending"],
      [pendingCheck("in_progress"), "pending"],
      [done("failure"), "failed"],
      [done("success"), "passed"],
      [done("action_required"), "failed"],
      [done("neutral"), "passed"],
      [done("cancelled"), "failed"],
      [pendingCheck("in_progress"), "pending"],
    ];
    for (const [check, state] of steps) {
      const post = { sha, check, pullNumber: number, detailsUrl: "https://assay.example/pull", offersFix: true };
      await on.forge.ensureCheck(post);
      await on.forge.ensureCheck(post);
      expect(await on.repository.checks(sha)).toEqual([{ name: CHECK_NAME, state, title: check.output.title }]);
    }
  });

  describe("webhooks", () => {
    test("tell of an opening, a push, a label and a closing", async () => {
      const { number, head } = await openPull();
      expect(await eventOn(number, "pull")).toEqual({
        type: "pull",
        number,
        repository: { forgeId: on.hosted.forgeId },
      });
      for (const change of [
        () => on.repository.push(head, { "more.txt": "more" }),
        () => on.repository.setLabels(number, ["wip", "no review"]),
        () => on.repository.setLabels(number, ["no review"]),
        () => on.repository.editPull(number, { state: "closed" }),
      ]) {
        const seen = eventsOn(number, "pull").length;
        await change();
        await eventually("another pull event", () => eventsOn(number, "pull").length > seen);
      }
      expect((await on.forge.getPull(number)).labels).toEqual(["no review"]);
    });

    test("bring comments, which can also be listed later, with replies in their threads", async () => {
      const since = new Date(Date.now() - 2000);
      const { number, threadId } = await openThread();
      await on.repository.comment(number, "alice", "@agent review");
      await on.repository.reply(number, threadId, "alice", "@agent dismiss F1 intended");
      const byAlice = (event: object) => JSON.stringify(event).includes('"login":"alice"');
      const listed = (await on.forge.listCommentsSince(since)).filter(
        (each) => each.number === number && byAlice(each),
      );
      const comment = listed.find((each) => each.threadId === null);
      expect(listed).toHaveLength(2);
      expect(comment).toMatchObject({ body: "@agent review", repository: { forgeId: on.hosted.forgeId } });
      expect(listed).toContainEqual(expect.objectContaining({ threadId, body: "@agent dismiss F1 intended" }));
      expect(await on.forge.listCommentsSince(new Date(Date.now() + 60_000))).toEqual([]);

      const delivered = (body: string) =>
        eventsOn(number, "comment").find((event) => "body" in event && event.body === body);
      expect(await eventually("the comment", () => delivered("@agent review"))).toMatchObject({
        commentId: comment?.commentId,
        author: { login: "alice", isBot: false },
        threadId: null,
      });
      const reply = () => delivered("@agent dismiss F1 intended") ?? eventsOn(number, "look-for-comments")[0];
      expect(await eventually("the reply", reply)).toMatchObject(world.kind === "gitea" ? { number } : { threadId });
    });

    test("are authentic only with the latest secret, and strange payloads mean nothing", async () => {
      await eventOn((await openPull()).number, "pull");
      const { webhooks, receiver } = on;
      for (const { headers, body } of receiver.deliveries) {
        expect(webhooks.isAuthentic(headers, body, WEBHOOK_SECRET)).toBe(true);
        expect(webhooks.isAuthentic(headers, body, "an earlier secret")).toBe(false);
        expect(webhooks.isAuthentic({}, body, WEBHOOK_SECRET)).toBe(false);
        for (const payload of [null, "text", [], {}]) expect(webhooks.eventsOf(headers, payload)).toEqual([]);
      }
      const ids = receiver.deliveries.map(({ headers, body }) => webhooks.deliveryId(headers, body));
      expect(new Set(ids).size).toBeGreaterThanOrEqual(new Set(receiver.deliveries.map(({ body }) => `${body}`)).size);
    });
  });

  return () => ({ ...on, openPull, openThread, eventOn });
}

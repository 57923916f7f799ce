import { afterEach, beforeEach, describe, expect, test } from "@jest/globals";
import { completedCheck, pendingCheck } from "../../../domain/check.ts";
import { parseBlocks } from "../../../domain/markdown/parse.ts";
import { inlineComment, reviewPost } from "../../support/forges/adapter.ts";
import { describeForge } from "../../support/forges/behaviour.ts";
import { DEVELOPER, GUEST, MAINTAINER } from "../../support/forges/gitlab/instance.ts";
import { startGitLabWorld } from "../../support/forges/gitlab.ts";

let world: Awaited<ReturnType<typeof startGitLabWorld>>;
const on = describeForge(async () => {
  world = await startGitLabWorld();
  return world;
});
const project = () => world.instance.projects[0];
const containing = expect.stringContaining;
const numbered = (count: number, word = "line") =>
  Array.from({ length: count }, (_, at) => `${word} ${at + 1}\n`).join("");
const suggesting = (code: string) => ({
  body: `Why\n\n\`\`\`suggestion\n${code}\n\`\`\``,
  plainBody: `Why\n\n\`\`\`\n${code}\n\`\`\``,
});
const failure = (call: Promise<unknown>) =>
  call.then(
    () => null,
    (error) => error,
  );

async function requestsDuring(work: () => Promise<unknown>) {
  const start = world.instance.requests.length;
  await work();
  return world.instance.requests.slice(start);
}

async function openWith(head: string, files: Record<string, string | null>) {
  const sha = await on().repository.push(head, files);
  return { sha, number: await on().repository.openPull({ by: "alice", head }) };
}

describe("positions", () => {
  test("fit renamed, deleted and very large files, and lines that have moved", async () => {
    const { forge, repository } = on();
    await repository.push("main", { "old.txt": numbered(20), "gone.txt": numbered(3, "gone") });
    const path = "R&D/naïve=1.txt";
    const { number, sha } = await openWith("rename", {
      "old.txt": null,
      "gone.txt": null,
      [path]: `first\n${numbered(20).replace("line 3\n", "")}`,
      "large.txt": numbered(30_000, "large"),
    });
    const renamed = { path, oldPath: "old.txt" };
    const comments = [
      inlineComment("range", { ...renamed, startLine: 1, line: 3, contextOldLine: 2 }),
      inlineComment("removed", { ...renamed, line: 3, side: "LEFT" }),
      inlineComment("deleted", { path: "gone.txt", startLine: 1, line: 2, side: "LEFT" }),
      inlineComment("large", { path: "large.txt", line: 29_000 }),
    ];
    await forge.ensureReview(number, reviewPost("run", sha, comments));
    expect(await repository.threads(number)).toMatchObject([
      { path, startLine: 1, line: 3, side: "RIGHT" },
      { path, startLine: null, line: 3, side: "LEFT" },
      { path: "gone.txt", startLine: 1, line: 2, side: "LEFT" },
      { path: "large.txt", line: 29_000 },
    ]);
    expect(project().request(number).notes[0].position).toMatchObject({
      old_path: "old.txt",
      old_line: 2,
      new_line: 3,
    });
  });

  test("belong to the reviewed commit, however many pushes came after it", async () => {
    const { forge, openPull } = on();
    const { number, sha, head } = await openPull();
    await on().repository.push(head, { "app.txt": null });
    for (let push = 0; push < 20; push++) project().request(number).addVersion();
    const comments = [inlineComment("F1", { path: "app.txt", line: 10 })];
    await forge.ensureReview(number, reviewPost("run", sha, comments));
    expect(
      project()
        .request(number)
        .notes.flatMap(({ position }) => position?.head_sha ?? []),
    ).toEqual([sha]);
    expect((await forge.ensureReview(number, reviewPost("other", "0".repeat(40), comments))).threads).toEqual({});
  });

  test("fall back to the last line where a range is refused", async () => {
    const { number, sha } = await on().openPull();
    const comment = inlineComment("F1", { path: "app.txt", startLine: 10, line: 12, ...suggesting("better") });
    world.instance.refusesRanges = true;
    await on().forge.ensureReview(number, reviewPost("run", sha, [comment]));
    world.instance.refusesRanges = false;
    expect(await on().repository.threads(number)).toMatchObject([
      { line: 12, startLine: null, body: containing("suggestion:-2+0") },
    ]);
  });

  test("carry suggestions that replace exactly their lines, or plain code", async () => {
    const { number, sha } = await openWith("suggest", { "new.txt": numbered(150) });
    const at = (startLine: number | null, line: number, code = "// better") =>
      inlineComment(`F${line}`, { path: "new.txt", startLine, line, ...suggesting(code) });
    const comments = [at(null, 1), at(2, 4), at(1, 101), at(1, 102), at(null, 5, "/close")];
    await on().forge.ensureReview(number, reviewPost("run", sha, comments));
    const fences = (await on().repository.threads(number)).map(({ body }) => /```(.*)/.exec(body)[1]);
    expect(fences).toEqual(["suggestion:-0+0", "suggestion:-2+0", "suggestion:-100+0", "", ""]);
  });
});

describe("quick actions", () => {
  test("are run by the stand-in", async () => {
    const { number } = await on().openPull();
    await on().repository.comment(number, world.botLogin, "Text\n/close");
    expect(world.faults.violations.splice(0)).toEqual([containing("/close")]);
    expect((await on().forge.getPull(number)).state).toBe("closed");
  });

  test("get through in nothing that we write", async () => {
    const { forge, repository, openThread } = on();
    const { number, sha, threadId } = await openThread();
    const texts = [
      "/merge",
      "a\n/CLOSE\nb",
      "a\n\r/clo\rse\r\n",
      "````\n```\n/approve\n````",
      "~~~\n/label ~x",
      "<b>\n/lock\n</b>",
      "- a\n/shrug x",
    ];
    for (const [at, body] of texts.entries()) {
      await forge.ensureComment(number, "edited", body);
      await forge.ensureComment(number, `new${at}`, body);
      await forge.ensureReply(number, threadId, `reply${at}`, body);
    }
    const body = texts.join("\n\n");
    const comment = inlineComment("F1", { path: "app.txt", line: 10, body, plainBody: body });
    await forge.ensureReview(number, { ...reviewPost("second", sha, [comment]), body: () => body });
    await repository.push("assay/commands", { "fix.txt": "x" });
    const opened = await forge.ensurePull({ head: "assay/commands", base: "main", title: "x".repeat(300), body });
    expect(world.faults.violations).toEqual([]);
    expect(await forge.getPull(opened)).toMatchObject({ state: "open", body: containing("/merge") });
    expect((await forge.getPull(number)).state).toBe("open");
  });

  test("leave code as it was, and an unchanged comment unwritten", async () => {
    const { number } = await on().openPull();
    const code = "/close\n\tindented\n\n/usr/bin";
    const write = () => on().forge.ensureComment(number, "code", `\`\`\`sh\n${code}\n\`\`\``);
    await write();
    const [{ body }] = await on().repository.comments(number);
    expect(parseBlocks(body).children).toContainEqual(expect.objectContaining({ type: "code", value: code }));
    expect(await requestsDuring(write)).toEqual([containing("GET")]);
  });
});

describe.each([
  ["a current release", false],
  ["an older release", true],
])("the check, on %s", (_name, isOldRelease) => {
  const RUNNING = pendingCheck("in_progress");
  const PASSED = completedCheck("success", "No findings", "");
  const FAILED = completedCheck("failure", "1 blocking", "Why\n/merge");
  beforeEach(() => {
    world.instance.isOldRelease = isOldRelease;
    project().hasCi = false;
  });
  afterEach(() => {
    world.instance.isOldRelease = false;
    project().hasCi = true;
  });

  async function open() {
    const { number, head } = await on().openPull();
    const { pipelines } = project();
    const request = project().request(number);
    const post = (check, sha = request.versions[0].head_commit_sha) =>
      on().forge.ensureCheck({
        sha,
        pullNumber: number,
        check,
        detailsUrl: "https://assay.example/1",
        offersFix: false,
      });
    return {
      request,
      post,
      run: (where, options?) => pipelines.run(request, where, options),
      push: () => on().repository.push(head, { "more.txt": "more" }),
      statusesIn: ({ id, sha }) => pipelines.statuses(sha).filter(({ pipeline_id }) => pipeline_id === id),
      mayMerge: () => pipelines.allowsMerge(request),
      threads: () => request.notes.filter((note) => note.resolvable && note.author === world.instance.bot),
    };
  }

  test.each(["branch", "head", "merge", "train"])(
    "gates a pipeline on the %s ref, at its own commit",
    async (where) => {
      const { run, post, statusesIn, mayMerge, threads } = await open();
      const pipeline = run(where);
      await Promise.all([1, 2, 3].map(() => post(RUNNING)));
      await post(pendingCheck("queued"));
      expect(statusesIn(pipeline)).toMatchObject([{ status: "running" }]);
      const failed = completedCheck("failure", "x".repeat(400), "");
      await post(failed);
      expect(statusesIn(pipeline)).toMatchObject([{ status: "failed", description: `${"x".repeat(254)}…` }]);
      expect(mayMerge()).toBe(false);
      expect(await requestsDuring(() => post(failed))).not.toContainEqual(containing("POST"));
      await post(PASSED);
      expect([mayMerge(), threads()]).toEqual([true, []]);
    },
  );

  test("follows the head pipeline, and does not bring back a branch's pipeline over CI that failed", async () => {
    const { request, run, post, push, statusesIn, mayMerge } = await open();
    const earlier = [run("branch")];
    await post(RUNNING);
    earlier.push(run("merge"));
    await post(RUNNING);
    const last = run("merge", { jobs: [{ status: "failed" }] });
    await post(PASSED);
    expect([request.headPipeline.id, mayMerge()]).toEqual([last.id, false]);
    expect([...earlier, last].flatMap(statusesIn).map(({ status }) => status)).toEqual([
      "running",
      "canceled",
      "success",
    ]);
    await push();
    await post(RUNNING);
    expect(statusesIn(earlier[0])).toMatchObject([{ status: "canceled" }]);
  });

  test.each([
    ["there is no pipeline", null],
    ["the CI file is broken", { jobs: [], emptyStatus: "failed", yaml_errors: "jobs config should contain a job" }],
    ["the pipeline failed before it had jobs", { jobs: [], emptyStatus: "failed" }],
    ["CI was skipped", { jobs: [], emptyStatus: "skipped" }],
    ["no job has to run", { jobs: [{ status: "manual", allow_failure: true }, { status: "skipped" }] }],
    ["the pipeline failed in a fork", { project_id: 1, jobs: [{ status: "failed" }] }],
  ])("is a thread, and no pass for CI, when %s", async (_case, pipeline) => {
    const { request, run, post, mayMerge, threads } = await open();
    if (pipeline) run("branch", pipeline);
    const requests = await requestsDuring(async () => {
      await Promise.all([post(RUNNING), post(RUNNING)]);
      expect(threads()).toMatchObject([{ resolved: false, body: containing("Reviewing") }]);
      await post(FAILED);
      request.resolve(threads()[0].discussionId, world.instance.user("alice"), true);
      await post(FAILED);
      expect(threads()).toMatchObject([{ resolved: false, body: containing("1 blocking") }]);
      await post(PASSED);
    });
    expect(threads()).toMatchObject([{ resolved: true, body: containing("No findings") }]);
    expect(requests).not.toContainEqual(expect.stringMatching(/POST .*statuses/));
    expect(mayMerge()).toBe(false);
  });

  test.each(["branch", "merge"])("stays out of an earlier commit's %s pipeline", async (where) => {
    const { request, run, post, push, statusesIn, threads } = await open();
    const [{ head_commit_sha: earlier }] = request.versions;
    const pipeline = run(where);
    await post(RUNNING);
    await push();
    await post(FAILED);
    await post(PASSED, earlier);
    expect(statusesIn(pipeline)).toMatchObject([{ status: "canceled" }]);
    expect(threads()).toMatchObject([{ resolved: false, body: containing("1 blocking") }]);
  });

  test.each([
    [false, []],
    [true, [{ resolved: true }]],
  ])("leaves its thread for a pipeline that comes later (replied to: %s)", async (hasReply, left) => {
    const { request, run, post, mayMerge, threads } = await open();
    await post(FAILED);
    if (hasReply) request.addNote(world.instance.user("alice"), "Why?", { replyTo: threads()[0].discussionId });
    run("head");
    await post(FAILED);
    expect(threads()).toMatchObject(left);
    expect(mayMerge()).toBe(false);
  });

  test("opens no thread for a pass, in advisory mode or after closing", async () => {
    const { request, post, threads } = await open();
    await post(PASSED);
    await post({ ...RUNNING, name: "Agent review (advisory)" });
    request.state = "closed";
    await post(FAILED);
    expect(threads()).toEqual([]);
  });

  const advisory = (check) => ({ ...check, name: "Agent review (advisory)" });

  test("never holds a merge in advisory mode, and shows once it has ended", async () => {
    const { run, post, statusesIn, mayMerge } = await open();
    const pipeline = run("branch");
    await post(advisory(RUNNING));
    expect([statusesIn(pipeline), mayMerge()]).toEqual([[], true]);
    await post(advisory(completedCheck("cancelled", "Cancelled", "")));
    expect([statusesIn(pipeline), mayMerge()]).toMatchObject([[{ description: "Cancelled" }], true]);
  });

  test.each([RUNNING, FAILED, completedCheck("cancelled", "Cancelled", "")])(
    "follows a change of mode either way ($output.title)",
    async (check) => {
      const { run, post, mayMerge } = await open();
      run("merge");
      await post(check);
      await post(advisory(check));
      expect(mayMerge()).toBe(true);
      await post(check);
      expect(mayMerge()).toBe(false);
      await post(PASSED);
      expect(mayMerge()).toBe(true);
    },
  );

  test.each(["running", "canceled"])("releases an advisory status that was left %s", async (state) => {
    const { run, post, mayMerge } = await open();
    const { sha, ref } = run("branch");
    project().pipelines.post(world.instance.bot, sha, { state, name: "Agent review (advisory)", ref });
    await post(advisory(RUNNING));
    expect(mayMerge()).toBe(true);
  });

  test("does not pass CI that failed, in advisory mode either", async () => {
    const { run, post, mayMerge } = await open();
    run("branch", { jobs: [{ status: "failed" }] });
    await post(advisory(PASSED));
    expect(mayMerge()).toBe(false);
  });

  test.each(["running", "success"])("withdraws a %s status that is a pipeline's only job", async (state) => {
    const { request, post, mayMerge } = await open();
    const status = { state, name: "Agent review", ref: request.opening.source };
    project().pipelines.post(world.instance.bot, request.versions[0].head_commit_sha, status);
    await post(PASSED);
    expect([project().pipelines.statusOf(request.headPipeline), mayMerge()]).toEqual(["canceled", false]);
  });

  test("joins the pipeline of an outside CI service", async () => {
    const { request, post, mayMerge } = await open();
    const status = { state: "success", name: "jenkins", ref: request.opening.source };
    project().pipelines.post(world.instance.user("jenkins"), request.versions[0].head_commit_sha, status);
    await post(FAILED);
    expect(mayMerge()).toBe(false);
  });

  test("is a thread that gives the reason when GitLab refuses the status", async () => {
    const { run, post, threads } = await open();
    run("branch", { isFull: true });
    if (isOldRelease) world.faults.inject({ on: /POST .*statuses/, answer: "403" });
    await post(FAILED);
    expect(threads()).toMatchObject([{ resolved: false, body: containing(isOldRelease ? "403" : "number of jobs") }]);
  });
});

describe("faults", () => {
  test.each([/POST .*discussions$/, /POST .*notes$/])(
    "a 502 after saving %s is not sent again, and a retry adds nothing",
    async (pattern) => {
      const { number, sha } = await on().openPull();
      const post = reviewPost("run", sha, [inlineComment("F1", { path: "app.txt", line: 10 })]);
      world.faults.inject({ on: pattern, answer: "502 after saving" });
      const requests = await requestsDuring(async () => {
        expect(await failure(on().forge.ensureReview(number, post))).toMatchObject({ kind: "unavailable" });
        await on().forge.ensureReview(number, post);
      });
      expect(requests.filter((request) => pattern.test(request))).toHaveLength(1);
      expect(await on().repository.threads(number)).toHaveLength(1);
      expect(await on().repository.reviews(number)).toMatchObject([{ body: containing("Not inline: []") }]);
    },
  );

  test("a rate limit gives its delay after one request", async () => {
    world.faults.inject({ on: /GET \/user$/, answer: "rate limit" });
    const requests = await requestsDuring(async () => {
      expect(await failure(on().connection.self())).toMatchObject({ kind: "rate-limited", retryAfterMs: 1000 });
    });
    expect(requests).toEqual(["GET /user"]);
  });

  test("a low role, a narrow scope, a revoked token and a refused hook each name their fix", async () => {
    const { connection, hosted, receiver } = on();
    const { groupLevels, token } = world.instance;
    const { number } = await on().openPull();
    groupLevels.set(world.botLogin, DEVELOPER);
    const lowRole = await failure(connection.ensureWebhook(hosted, receiver.url, "secret"));
    groupLevels.set(world.botLogin, MAINTAINER);
    token.scope = "read_api";
    const narrow = await failure(on().forge.ensureComment(number, "key", "Text"));
    token.scope = "api";
    const restore = world.faults.revokeCredentials();
    const revoked = await failure(on().forge.getPull(number));
    restore();
    expect([
      lowRole,
      narrow,
      revoked,
      await failure(connection.ensureWebhook(hosted, "hooks", "secret")),
    ]).toMatchObject([
      { kind: "permission", message: containing("Maintainer") },
      { kind: "permission", message: containing("api scope") },
      { kind: "credentials", message: containing("new one") },
      { kind: "rejected", message: containing("Outbound requests") },
    ]);
  });
});

test("lists are read past their first page", async () => {
  const { number } = await on().openPull();
  const release = world.faults.holdDeliveries();
  for (let at = 0; at < 205; at++) await on().repository.comment(number, "alice", `Note ${at}`);
  await release("drop");
  for (const body of ["First", "Second"]) await on().forge.ensureComment(number, "summary", body);
  expect((await on().repository.comments(number)).slice(205)).toMatchObject([{ body: containing("Second") }]);
  expect((await on().forge.listCommentsSince(new Date(0))).filter((each) => each.number === number)).toHaveLength(206);
});

test("rights are inherited from groups, and end for guests and blocked accounts", async () => {
  for (const [login, level] of Object.entries({ gina: DEVELOPER, gus: GUEST, bart: MAINTAINER })) {
    world.instance.groupLevels.set(world.instance.user(login).username, level);
  }
  world.instance.user("bart").state = "blocked";
  expect(await Promise.all(["GINA", "gus", "bart"].map((login) => on().forge.permissionOf(login)))).toEqual([
    "write",
    null,
    null,
  ]);
});

test("with an account's id, the name does not matter", async () => {
  const [member, outsider] = ["mia", "moe"].map((login) => String(world.instance.user(login).id));
  world.instance.groupLevels.set("mia", DEVELOPER);
  expect(await on().forge.permissionOf("an-old-name", member)).toBe("write");
  expect(await on().forge.permissionOf("mia", outsider)).toBeNull();
});

test("an invited group's members have their role, up to that of the invitation", async () => {
  for (const login of ["ida", "ivo"]) world.instance.user(login);
  project().invitedGroups.push({ maxLevel: DEVELOPER, levels: { ida: MAINTAINER, ivo: GUEST } });
  expect(await Promise.all(["ida", "ivo"].map((login) => on().forge.permissionOf(login)))).toEqual(["write", null]);
});

test("a note is cut to GitLab's limit in bytes", async () => {
  const { forge, repository, openPull } = on();
  const { number } = await openPull();
  await forge.ensureComment(number, "long", `${"漢".repeat(1000)}\n\n`.repeat(400));
  expect(await repository.comments(number)).toMatchObject([{ body: containing("(cut short)") }]);
});

test("a thread that a push resolved is nobody's resolution, unlike one that a person resolved before or after", async () => {
  const { forge, repository, openPull } = on();
  const { number, sha, head } = await openPull();
  const comments = ["before", "pushed", "after"].map((key) => inlineComment(key, { path: "app.txt", line: 10 }));
  const { threads } = await forge.ensureReview(number, reviewPost("run", sha, comments));
  const request = project().request(number);
  const resolveAt = (id, offsetMs) => {
    request.resolve(id, world.instance.user("alice"), true);
    request.discussion(id)[0].resolution.resolved_at = new Date(Date.now() + offsetMs).toISOString();
  };
  resolveAt(threads.before, -60_000);
  project().resolvesOutdatedThreads = true;
  await repository.push(head, { "app.txt": "rewritten\n" });
  project().resolvesOutdatedThreads = false;
  resolveAt(threads.after, 1000);
  expect(await forge.isResolved(number, threads.pushed)).toBe(true);
  const resolutions = await forge.polling.listResolutions(number);
  expect(resolutions.map(({ threadId }) => threadId)).toEqual([threads.before, threads.after]);
});

test("a person's thread is never resolved", async () => {
  const { number, threadId } = await on().openThread();
  const request = project().request(number);
  const { position } = request.discussion(threadId)[0];
  const { discussionId } = request.addNote(world.instance.user("alice"), "Mine", { position });
  await on().forge.ensureResolved(number, discussionId, true);
  await on().repository.resolveThread(number, threadId, "alice");
  expect(await Promise.all([discussionId, threadId, "gone"].map((id) => on().forge.isResolved(number, id)))).toEqual([
    false,
    true,
    null,
  ]);
});

test("a request for review is delivered", async () => {
  const { number } = await on().openPull();
  await on().repository.requestReviewer(number, "alice");
  expect(await on().eventOn(number, "review-requested")).toMatchObject({
    reviewer: world.botLogin,
    sender: { login: "alice" },
  });
});

test("a project that has moved is still fetched", async () => {
  const { namespace } = project();
  project().namespace = "acme/elsewhere";
  const branches = await on()
    .forge.remote("read")
    .then((remote) => remote.branches());
  project().namespace = namespace;
  expect(branches.get("main")).toBe(await on().repository.tip("main"));
});

test("no issue is read that is in another project, or hidden from someone who can see the merge request", async () => {
  const { forge, repository, openPull } = on();
  const { number } = await openPull();
  const [open, secret] = [await repository.openIssue("Open", ""), await repository.openIssue("Secret", "")];
  project().issues[secret - 1].confidential = true;
  const outside = { id: "SHOP-1", title: "In another tracker" };
  project().request(number).closesIssues = [
    { iid: open, project_id: project().id },
    { iid: 77, project_id: 1e6 },
    outside,
  ];
  expect(await forge.listClosingIssues(number)).toEqual([open]);

  const { access } = project();
  const titlesWith = async (settings: object) => {
    project().access = { ...access, ...settings };
    return (await forge.readIssues([open, secret])).map(({ title }) => title);
  };
  expect(await titlesWith({ visibility: "public", issues_access_level: "private" })).toEqual([]);
  expect(await titlesWith({ issues_access_level: "disabled" })).toEqual([]);
  expect(await titlesWith({ issues_access_level: "private" })).toEqual(["Open"]);
  expect(await titlesWith({})).toEqual(["Open"]);
});

import { renameSync } from "node:fs";
import { describe, expect, test } from "@jest/globals";
import { MAX_SHARE_CHAIN } from "../../app/access/shares.ts";
import { recordLimitEmail, sendEmail } from "../../app/quota/limit-email.ts";
import { signInLink } from "../../cli/sign-in-link.ts";
import { storeKey } from "../../infra/db/stored-keys.ts";
import { secretPlaces } from "../../infra/secrets/secrets.ts";
import { agentFor, bodyOf, gated, RIGHT, useService, writes } from "../e2e/life-support.ts";
import { apiClient } from "../support/api-client.ts";
import { queryOnce } from "../support/database.ts";
import { startInbox } from "../support/mail.ts";
import { mcpClient } from "../support/mcp.ts";
import { ADMIN, eventually, MODEL_KEY, PROXY_SECRET } from "../support/service.ts";

const world = useService({ accessMs: 0 });
const as = (login: string) => world.service.as(login);
const withToken = ({ token }) => world.service.withToken(token);
const sql = (text: string) => queryOnce(world.service.databaseUrl, text);
const statuses = async (answers) => (await Promise.all(answers)).map(({ status }) => status);
const mint = (who, body = {}, path = "/user/tokens") => bodyOf(who.post(path, body), 201);
const remove = (shop, login: string) => bodyOf(shop.send("delete", `/collaborators/${login}`), 204);
const share = (shop, who, user_id: string, level = 3, more = {}) =>
  shop.send("put", "/tasks/1/permissions", { user_id, level, ...more }, who);
const readers = (shop, ...logins: string[]) => statuses(logins.map((login) => as(login).get(`${shop.path}/tasks/1`)));
const fix = (shop, who) => bodyOf(shop.send("post", "/pulls/1/fixes", { instructions: "Mend it" }, who), 202);
const approve = (shop, task: number, who, more = {}) =>
  bodyOf(shop.send("put", `/tasks/${task}/approvals/1`, { approved: true, ...more }, who), 200);
const transcript = async (shop, task: number) =>
  (await shop.list(`/tasks/${task}/transcript`)).map(({ text }) => text).join("");

async function page(login: string, path: string, form?) {
  const headers = { "x-assay-proxy-secret": PROXY_SECRET, "x-forwarded-email": login, origin: world.service.url };
  const post = form && { method: "POST", body: new URLSearchParams(form) };
  let response = await fetch(`${world.service.url}${path}`, { headers, ...post, redirect: "manual" });
  const next = response.headers.get("location");
  const cookie = response.headers.get("set-cookie")?.split(";")[0] ?? "";
  if (next) response = await fetch(new URL(next, response.url), { headers: { ...headers, cookie } });
  return { status: response.status, text: await response.text() };
}

/** Returns what takes them out of ASSAY_ADMINS again, which Assay gets no word of. */
function makeInstanceAdmin(login: string) {
  const { admins } = world.service.services.config;
  admins.push(login);
  return () => admins.splice(admins.indexOf(login), 1);
}

/** A pull request that is reviewed only on request. */
async function quietShop(settings = {}, scripts = {}) {
  const shop = await world.project({ trigger: "request", fix_delivery: "pull_request", ...settings }, scripts);
  await shop.open();
  return shop;
}

/** Its first task was started by `login`. It needs no run, as only its shares matter. */
async function shopWithTask(login: string) {
  const shop = await quietShop();
  await sql(`insert into tasks (repository_id, pull_id, number, kind, created_by, state)
    select r.id, p.id, 1, 'fix', '${login}', 'ready' from pulls p join repositories r on r.id = p.repository_id where r.name = '${shop.name}'`);
  return shop;
}

const fixBranches = (shop) => shop.git.git("branch", "--list", "assay/*").split("\n").filter(Boolean);

describe("shares", () => {
  test.concurrent("removal ends those held, given and passed on, for good, and says so", async () => {
    const shop = await shopWithTask("wes");
    const wes = await shop.member("wes", "write");
    await bodyOf(share(shop, wes, "wes"), 200);
    await bodyOf(share(shop, wes, "friend"), 200);
    await bodyOf(share(shop, as("friend"), "further", 1), 200);
    await bodyOf(share(shop, as(ADMIN), "guest", 1), 200);
    expect(await readers(shop, "wes", "friend", "further", "guest")).toEqual([200, 200, 200, 200]);

    const removal = await page(ADMIN, `/acme/${shop.name}/settings/collaborators`, { do: "remove", login: "wes" });
    expect(removal.text).toContain("Ended with wes's access: 3 shares.");
    expect(await readers(shop, "wes", "friend", "further", "guest")).toEqual([404, 404, 404, 200]);
    const log = await bodyOf(as(ADMIN).get(`/instance/events?action=share.changed&target=acme/${shop.name}`), 200);
    const ended = log.items.filter(({ after }) => after.level === null);
    expect(ended.map(({ actor, after }) => [after.login, actor]).sort()).toEqual(
      ["friend", "further", "wes"].map((login) => [login, ADMIN]),
    );
    await bodyOf(share(shop, wes, "outsider"), 404);
    await shop.member("wes", "write");
    expect(await shop.list("/tasks/1/permissions")).toMatchObject([{ login: "guest" }]);
  });

  test.concurrent("removal ends one that someone else gave, and none in another repository", async () => {
    const shops = [await shopWithTask(ADMIN), await shopWithTask(ADMIN)];
    for (const shop of shops) await bodyOf(share(shop, as(ADMIN), "ray"), 200);
    await shops[0].member("ray", "read");
    await remove(shops[0], "ray");
    expect([await readers(shops[0], "ray"), await readers(shops[1], "ray")]).toEqual([[404], [200]]);
  });

  test.concurrent.each([
    ["write", "read", "demoted-write"],
    ["admin", "write", ADMIN],
  ])("a demotion from %s to %s ends those that could no longer be given", async (from, to, creator) => {
    const [shop, login] = [await shopWithTask(creator), `demoted-${from}`];
    const giver = await shop.member(login, from);
    await bodyOf(share(shop, giver, "pal"), 200);
    await bodyOf(share(shop, as("pal"), login), 200);
    const { ended } = await bodyOf(shop.send("put", `/collaborators/${login}`, { permission: to }), 200);
    expect([ended.shares, await readers(shop, "pal")]).toEqual([2, [404]]);
    await bodyOf(share(shop, giver, "pal"), 403);
  });

  test.concurrent("those of an instance admin end when they are none", async () => {
    const shop = await shopWithTask(ADMIN);
    const demote = makeInstanceAdmin("ivy");
    await bodyOf(share(shop, as("ivy"), "ivys-pal"), 200);
    await bodyOf(share(shop, as(ADMIN), "ivy"), 200);
    expect((await as("ivys-pal").get("/today")).body.items).toHaveLength(1);
    demote();
    expect(await readers(shop, "ivy", "ivys-pal")).toEqual([404, 404]);
    for (const login of ["ivy", "ivys-pal"]) expect((await as(login).get("/today")).body.items).toEqual([]);
    expect(await shop.list("/tasks/1/permissions")).toEqual([]);
  });

  test.concurrent("sharing back does not cut a chain, which has a limit and ends with its first link", async () => {
    const shop = await shopWithTask(ADMIN);
    const logins = Array.from({ length: MAX_SHARE_CHAIN }, (_, index) => `link${index}`);
    for (const [index, login] of logins.entries())
      await bodyOf(share(shop, as(logins[index - 1] ?? ADMIN), login), 200);
    expect((await bodyOf(share(shop, as("link2"), "link0"), 200)).granted_by.login).toBe(ADMIN);
    expect((await share(shop, as(logins.at(-1)), "one-more")).body.code).toBe("share_chain_too_long");
    expect(await readers(shop, "link0", logins.at(-1))).toEqual([200, 200]);
    await bodyOf(shop.send("delete", "/tasks/1/permissions/link0"), 204);
    await bodyOf(share(shop, as(ADMIN), "link0"), 200);
    expect(await readers(shop, "link0", "link1", logins.at(-1))).toEqual([200, 404, 404]);
  });
});

describe("agents", () => {
  test.concurrent("one under a colleague's name gets nothing unless it is chosen, and can be deleted", async () => {
    const shop = await shopWithTask(ADMIN);
    const agent = withToken(await mint(as("squatter"), { login: "carol" }, "/agents"));
    const give = (body) => shop.send("put", "/collaborators/Carol", { permission: "write", ...body });
    expect((await bodyOf(give({}), 422)).message).toContain("an agent that squatter created");
    expect(await statuses([give({ kind: "person" }), share(shop, as(ADMIN), "carol")])).toEqual([422, 422]);
    const form = { do: "add", login: "carol", permission: "write", kind: "person" };
    expect((await page(ADMIN, `/acme/${shop.name}/settings/collaborators`, form)).status).toBe(422);
    await bodyOf(agent.get(`${shop.path}/tasks/1`), 404);
    await bodyOf(give({ kind: "agent" }), 200);
    shop.git.git("branch", "release", "main");
    await bodyOf(agent.post(`${shop.path}/pulls`, { title: "Backport", head: "feature", base: "release" }), 201);

    await bodyOf(as("nosy").delete("/agents/carol"), 403);
    expect((await as("nosy").get("/agents")).body.items).toEqual([]);
    expect((await page(ADMIN, "/account")).text).toContain("Created by squatter");
    await page(ADMIN, "/account", { do: "deleteAgent", login: "carol" });
    await bodyOf(agent.get("/user"), 401);
    await bodyOf(give({ kind: "agent" }), 422);
    expect(await bodyOf(give({}), 200)).toMatchObject({ kind: "person" });
    expect((await shop.get("/pulls/2")).user.login).toBe("carol[deleted]");
  });

  test.concurrent("one loses what its creator loses", async () => {
    const shop = await shopWithTask(ADMIN);
    const agent = withToken(await mint(await shop.member("oli", "write"), { login: "olis-bot" }, "/agents"));
    await bodyOf(shop.send("put", "/collaborators/olis-bot", { permission: "write", kind: "agent" }), 200);
    await bodyOf(share(shop, as(ADMIN), "olis-bot", 1, { kind: "agent" }), 200);
    await shop.member("oli", "read");
    expect((await agent.get(shop.path)).body.permission).toBe("read");
    await remove(shop, "oli");
    await shop.member("oli", "write");
    expect(await statuses([agent.get(shop.path), agent.get(`${shop.path}/tasks/1`)])).toEqual([404, 404]);
    await bodyOf(as("oli").delete("/agents/olis-bot"), 204);
  });

  test.concurrent("someone who is an instance admin no more keeps nothing through one", async () => {
    const shop = await quietShop();
    const demote = makeInstanceAdmin("max");
    const own = withToken(await mint(as("max"), { login: "maxs-bot" }, "/agents"));
    await bodyOf(shop.send("put", "/collaborators/maxs-bot", { permission: "write" }, as("max")), 200);
    const creators = withToken(await mint(as("pia"), { login: "pias-bot" }, "/agents"));
    const borrowed = withToken(await mint(as("max"), {}, "/agents/pias-bot/tokens"));
    const copied = withToken(await mint(borrowed));
    expect((await own.get("/repos")).body.items).toHaveLength(1);
    demote();
    const answers = [own.get(shop.path), borrowed.get("/user"), copied.get("/user"), creators.get("/user")];
    expect(await statuses(answers)).toEqual([404, 401, 401, 200]);
    expect((await own.get("/repos")).body.items).toEqual([]);
  });
});

describe("tokens and sessions", () => {
  test.concurrent("a token takes with it all that it made, however long the chain", async () => {
    const [first, other] = [await mint(as("tom")), await mint(as("tom"))];
    const child = await mint(withToken(first), { scopes: ["read"] });
    const agent = await mint(withToken(first), { login: "toms-bot" }, "/agents");
    const made = [child, agent, await mint(withToken(child)), await mint(withToken(agent))];
    made.push(await mint(withToken(first), {}, "/agents/toms-bot/tokens"));
    expect(child.parent_id).toBe(first.id);
    await bodyOf(withToken(child).post("/user/tokens", { scopes: ["write"] }), 403);
    await bodyOf(withToken(first).post("/agents/toms-bot/tokens", { scopes: ["admin"] }), 403);
    await sql(`insert into tokens (id, parent_id, user_id, name, scopes, hash)
      select md5(n::text)::uuid, case n when 1 then id else md5((n - 1)::text)::uuid end, user_id, name, scopes, n::text
      from tokens, generate_series(1, 5000) n where id = '${child.id}'`);

    await bodyOf(as("tom").delete(`/user/tokens/${first.id}`), 204);
    expect(await statuses(made.map((token) => withToken(token).get("/user")))).toEqual(made.map(() => 401));
    expect((await withToken(other).get("/user/tokens")).body.items).toMatchObject([{ id: other.id }]);
  });

  // Not concurrent: Jest refuses the late import of the MCP server once a test beside it has ended.
  test("a session, a link, a token, MCP and an open stream show nothing after a removal", async () => {
    const held = gated(() => "true");
    const shop = await quietShop({}, { fix: held.script });
    const { services, url } = world.service;
    const signIn = async (link: string) =>
      apiClient(url, { cookie: (await fetch(link, { redirect: "manual" })).headers.get("set-cookie").split(";")[0] });
    const linkFor = () => signInLink(services.db, url, { login: "sam" });
    const token = await mint(await shop.member("sam", "write"));
    const [session, link, mcp] = [await signIn(await linkFor()), await linkFor(), await mcpClient(url, token.token)];
    const task = { owner: "acme", repo: shop.name, number: 1 };
    const isRefusedByMcp = async () => Boolean((await mcp.callTool({ name: "get_task", arguments: task })).isError);
    await fix(shop, as(ADMIN));
    const stream = await fetch(`${url}/api/v1${shop.path}/tasks/1/transcript/stream`, {
      headers: { authorization: `Bearer ${token.token}` },
    });
    expect([stream.status, await isRefusedByMcp()]).toEqual([200, false]);

    await remove(shop, "sam");
    expect(await stream.text()).toContain("access_ended");
    const clients = [session, await signIn(link), withToken(token)];
    expect(await statuses(clients.map((client) => client.get(shop.path)))).toEqual([404, 404, 404]);
    expect([(await page("sam", `/acme/${shop.name}/pull/1`)).status, await isRefusedByMcp()]).toEqual([404, true]);
    held.open();
  });
});

describe("patches", () => {
  const mend = () => writes("math.js", RIGHT);

  test.concurrent.each(["removed", "instance admin no more"])(
    "an approval of later fixes ends once %s",
    async (how) => {
      const [shop, login] = [await quietShop({ fix_approval: true }), `approver-${how[0]}`];
      if (how === "removed") await shop.member(login, "write");
      const leave = how === "removed" ? () => remove(shop, login) : makeInstanceAdmin(login);
      await fix(shop, as(ADMIN));
      await approve(shop, 1, as(login), { scope: "pull" });
      await shop.runsReach(1, "ready");
      await leave();
      const { number } = await fix(shop, as(ADMIN));
      expect(await shop.runsReach(number, "waiting")).toMatchObject([{ approval: null, commit: null }]);
      expect(fixBranches(shop)).toHaveLength(1);
      expect(await sql(`select 1 from pulls where fixes_approved_by = '${login}'`)).toEqual([]);
    },
  );

  test.concurrent("an approved patch whose delivery is delayed waits again once its approver is demoted", async () => {
    const shop = await quietShop({ fix_approval: true });
    const approver = await shop.member("abe", "write");
    await fix(shop, as(ADMIN));
    await shop.runsReach(1, "waiting");
    renameSync(shop.git.folder, `${shop.git.folder}-away`);
    await approve(shop, 1, approver);
    await eventually(async () => (await shop.get("/tasks/1")).runs[0].waiting_for);
    await shop.member("abe", "read");
    renameSync(`${shop.git.folder}-away`, shop.git.folder);
    expect(await shop.runsReach(1, "waiting")).toMatchObject([{ approval: null, commit: null }]);
    expect(await transcript(shop, 1)).toContain("abe, who approved it, no longer has write access");
    expect(fixBranches(shop)).toEqual([]);
    await approve(shop, 1, as(ADMIN));
    expect(await shop.runsReach(1, "ready")).toMatchObject([{ approval: { by: ADMIN } }]);
    expect(fixBranches(shop)).toHaveLength(1);
  });

  test.concurrent("a removed requester's patch waits for approval, and their follow-up never starts", async () => {
    const held = gated(mend);
    const shop = await quietShop({}, { fix: held.script });
    const requester = await shop.member("rex", "write");
    await fix(shop, requester);
    await bodyOf(shop.send("post", "/tasks/1/messages", { message: "And more" }, requester), 202);
    await eventually(() => shop.prompts.fix.length === 1);
    await remove(shop, "rex");
    held.open();
    await shop.runsReach(1, "waiting", "queued");
    expect(fixBranches(shop)).toEqual([]);
    await approve(shop, 1, as(ADMIN));
    const [, followUp] = await shop.runsReach(1, "ready", "failed");
    expect(followUp).toMatchObject({ model_requests: 0, error: expect.stringContaining("rex asked for this") });
  });

  test.concurrent("someone else's approval of later fixes does not cover a removed requester's patch", async () => {
    const held = gated(mend);
    const shop = await quietShop({ fix_approval: true }, { fix: held.script });
    await fix(shop, await shop.member("una", "write"));
    await fix(shop, as(ADMIN));
    await approve(shop, 2, as(ADMIN), { scope: "pull" });
    await eventually(() => shop.prompts.fix.length === 2);
    await remove(shop, "una");
    held.open();
    await eventually(async () => (await transcript(shop, 1)).includes("una, who asked for it"));
    expect(await shop.runsReach(1, "waiting")).toMatchObject([{ approval: null, commit: null }]);
    await shop.runsReach(2, "ready");
  });

  test.concurrent("an automatic patch waits once the pull request's author is removed", async () => {
    const held = gated(mend);
    const shop = await world.project({ autofix: true }, { fix: held.script });
    const { head } = await shop.open({}, await shop.member("aut", "write"));
    await eventually(() => shop.prompts.fix.length === 1);
    await remove(shop, "aut");
    held.open();
    await shop.runsReach(2, "waiting");
    expect(shop.tip()).toBe(head.sha);
  });
});

describe("keys", () => {
  const OPENAI_KEY = "sk-proj-made-up";
  const saveKey = (login: string, key = MODEL_KEY) =>
    as(login).put("/user/model-keys/anthropic", { key, accept_terms: true });
  const storedKey = async (login: string) =>
    (await sql(`select sealed_key from model_keys join users on users.id = user_id where login = '${login}'`))[0];

  async function paidBy(login: string) {
    const shop = await quietShop();
    await shop.member(login, "admin");
    await bodyOf(saveKey(login), 200);
    await bodyOf(shop.send("put", "/settings", { ...shop.settings, accept_terms: true }, as(login)), 200);
    return shop;
  }

  test.concurrent("another provider's key replaces nothing, and the page replaces one only when told to", async () => {
    await saveKey("kim");
    const before = await storedKey("kim");
    const form = { do: "saveKey", provider: "anthropic", accept_terms: "on" };
    expect((await bodyOf(saveKey("kim", OPENAI_KEY), 422)).message).toContain("Use it with the provider OpenAI");
    expect((await page("kim", "/account", { ...form, key: OPENAI_KEY, replace: "on" })).status).toBe(422);
    expect((await page("kim", "/account", { ...form, key: "sk-ant-made-up" })).status).toBe(409);
    expect(await storedKey("kim")).toEqual(before);
    await page("kim", "/account", { ...form, key: "sk-ant-made-up", replace: "on" });
    expect(await storedKey("kim")).not.toEqual(before);
  });

  test.concurrent("one that was stored under the wrong provider is not used, and its owner is told", async () => {
    const shop = await paidBy("old");
    const { db, secrets } = world.service.services;
    const userId = (await as("old").get("/user")).body.id;
    const sealedKey = secrets.seal(OPENAI_KEY, secretPlaces.modelKey(userId, "anthropic"));
    await storeKey(db, { userId, provider: "anthropic", sealedKey, workspaceId: null, refusal: null });
    expect((await bodyOf(shop.send("post", "/pulls/1/agent-review"), 422)).message).toContain("from OpenAI");
    expect((await page("old", "/account")).text).toContain("not sent to Anthropic");
  });

  test.concurrent("an audit spends no more once its requester is removed", async () => {
    const shop = await quietShop();
    await bodyOf(shop.send("put", "/settings", { ...shop.settings, model: shop.name, accept_terms: true }), 200);
    shop.model.review = async () => {
      await remove(shop, "aud");
      return `echo Again | (${agentFor(shop.name)})`;
    };
    await bodyOf(shop.send("post", "/audits", { models: [shop.name] }, await shop.member("aud", "write")), 202);
    await eventually(async () => (await shop.get("/tasks/1")).runs[0].finished_at);
    expect((await shop.get("/tasks/1")).runs[0].error).toContain("aud asked for this");
    expect(shop.prompts.review).toHaveLength(1);
  });

  test.concurrent("a payer who is demoted pays no more, and gets no mail that was yet to be sent", async () => {
    const shop = await paidBy("pay@example.com");
    const inbox = await startInbox();
    const { services } = world.service;
    const mailing = { ...services, config: { ...services.config, smtpUrl: inbox.smtpUrl } };
    const [{ id: repositoryId }] = await sql(`select id from repositories where name = '${shop.name}'`);
    const record = (date: string) =>
      recordLimitEmail(mailing, { repositoryId, date, denial: { limit: "daily", cap: 1, date } });
    try {
      await sendEmail(mailing, await record("2030-01-01"));
      const unsent = await record("2030-01-02");
      await shop.member("pay@example.com", "write");
      await sendEmail(mailing, unsent);
      expect([await record("2030-01-03"), (await inbox.messages()).length]).toEqual([null, 1]);
    } finally {
      await inbox.stop();
    }
    expect((await shop.send("post", "/pulls/1/agent-review")).body.code).toBe("payer_unavailable");
  });
});

// These change the whole instance, so they run alone.
test("the payer of the instance's defaults pays no more once they are no instance admin", async () => {
  const demote = makeInstanceAdmin("def");
  const { git } = await quietShop();
  await as("def").put("/user/model-keys/anthropic", { key: MODEL_KEY, accept_terms: true });
  await bodyOf(as("def").put("/instance/settings", { trigger: "request", accept_terms: true }), 200);
  await bodyOf(as(ADMIN).post("/repos", { owner: "acme", name: "heir", forge: "git", url: git.folder }), 201);
  demote();
  await bodyOf(as(ADMIN).post("/repos/acme/heir/pulls", { title: "Add", head: "feature", base: "main" }), 201);
  expect((await as(ADMIN).post("/repos/acme/heir/pulls/1/agent-review")).body.code).toBe("payer_unavailable");
});

test("a request that waits for a worker is refused once its maker is demoted", async () => {
  const shop = await quietShop();
  const requester = await shop.member("que", "write");
  let answer: Promise<unknown>;
  await world.service.restartWorker(async () => {
    answer = shop.send("post", "/pulls/1/agent-review", {}, requester);
    await eventually(async () => (await sql(`select 1 from asks where "by" = 'que'`)).length === 1);
    await shop.member("que", "read");
  });
  expect((await bodyOf(answer, 403)).code).toBe("requester_unavailable");
  expect(await shop.list("/tasks")).toEqual([]);
});

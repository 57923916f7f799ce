import { expect, test } from "@jest/globals";
import { createSweepSteps } from "../../../activities/sweep/sweep.ts";
import { ensureIdentifiedUser } from "../../../app/access/identities.ts";
import { checkPayer } from "../../../app/runs/payer.ts";
import { payerWarnings } from "../../../app/settings/payer-warnings.ts";
import { firstAdmin, signInLink } from "../../../cli/sign-in-link.ts";
import { findRepositoryByName } from "../../../infra/db/lists/repositories.ts";
import { listPossibleAdmins } from "../../../infra/db/payers.ts";
import { events } from "../../../infra/db/schema/events.ts";
import { bodyOf, gated, says, useService } from "../../e2e/life-support.ts";
import { apiClient } from "../../support/api-client.ts";
import { queryOnce } from "../../support/database.ts";
import { ADMIN, MODEL_KEY } from "../../support/service.ts";

const world = useService();
const as = (login: string) => world.service.as(login);
const sql = (text: string) => queryOnce(world.service.databaseUrl, text);
const change = (login: string, body: object, by = ADMIN) => as(by).patch(`/users/${login}`, body);
const linkFor = (login: string, more = {}) =>
  signInLink(world.service.services.db, world.service.url, { login, ...more });
const visit = (link: string) => fetch(link, { redirect: "manual" });
const statuses = async (answers) => (await Promise.all(answers)).map(({ status }) => status);

/** As a provider's answer does. With no address, the login is `NAME[sso]`. */
function identify(name: string, groups: string[] = []) {
  const who = { issuer: "https://id.example.com", subject: name, login: name, name, email: null, groups };
  return ensureIdentifiedUser(world.service.services, who, "oidc");
}

async function logged(target: string) {
  const all = await world.service.services.db.select().from(events).orderBy(events.id);
  return all.filter((event) => event.target === target);
}

/** It has a fix that waits for approval, with no run behind it. */
async function shopWithTask() {
  const shop = await world.project({ trigger: "request" });
  await shop.open();
  await sql(`insert into tasks (repository_id, pull_id, number, kind, created_by, state)
    select r.id, p.id, 1, 'fix', '${ADMIN}', 'waiting' from pulls p join repositories r on r.id = p.repository_id where r.name = '${shop.name}'`);
  return shop;
}

test("disabling ends all that a person holds, and says which repositories lose their payer", async () => {
  const { services, url, withToken } = world.service;
  const shop = await shopWithTask();
  const lee = await shop.member("lee", "admin");
  await bodyOf(lee.put("/user/model-keys/anthropic", { key: MODEL_KEY, accept_terms: true }), 200);
  await bodyOf(lee.put(`${shop.path}/settings`, { trigger: "request", accept_terms: true }), 200);
  await bodyOf(lee.put(`${shop.path}/tasks/1/permissions`, { user_id: "pal", level: 1 }), 200);
  await sql("update pulls set fixes_approved_by = 'lee'");
  const cookie = (await visit(await linkFor("lee"))).headers.get("set-cookie").split(";")[0];
  const unusedLink = await linkFor("lee");
  const secrets = [
    (await lee.post("/user/tokens", {})).body.token,
    (await lee.post("/agents", { login: "lees-bot" })).body.token,
  ];
  const callers = [lee, apiClient(url, { cookie }), ...secrets.map(withToken)];
  const answers = () => statuses([...callers.map((who) => who.get("/user")), as("pal").get(`${shop.path}/tasks/1`)]);
  const payer = async () =>
    checkPayer(services, await findRepositoryByName(services.db, "acme", shop.name), {
      provider: null,
      runtime: "builtin",
    });
  const held = gated(() => says());
  const busy = await world.project({}, { review: held.script });
  await busy.member("lee", "read");
  await busy.open();
  await busy.runsReach(1, "running");
  const stream = await fetch(`${url}/api/v1${busy.path}/tasks/1/transcript/stream`, { headers: { cookie } });
  expect(await answers()).toEqual([200, 200, 200, 200, 200]);

  expect(await bodyOf(change("LEE", { disabled: true }), 200)).toMatchObject({
    disabled: true,
    lost_payer: [`acme/${shop.name}`],
  });
  expect(await answers()).toEqual([401, 401, 401, 401, 404]);
  expect((await lee.get("/user")).body.code).toBe("account_disabled");
  expect(await stream.text()).toContain("access_ended");
  held.open();
  expect(await payer()).toMatchObject({ denied: { code: "payer_unavailable" } });
  const repository = await findRepositoryByName(services.db, "acme", shop.name);
  expect((await payerWarnings(services, [repository])).get(repository.id)).toContain("lee");
  expect(await shop.list("/collaborators")).toContainEqual(
    expect.objectContaining({ login: "lee", in_force: null, because: "disabled" }),
  );
  expect(await logged(`acme/${shop.name}#1`)).toContainEqual(
    expect.objectContaining({ actor: ADMIN, action: "standing_approval.withdrawn", before: { approved_by: "lee" } }),
  );
  await expect(linkFor("lee")).rejects.toThrow("lee is disabled");

  expect(await bodyOf(change("lee", { disabled: false }), 200)).toMatchObject({ disabled: false, lost_payer: [] });
  expect(await answers()).toEqual([200, 401, 401, 401, 200]);
  expect((await visit(unusedLink)).status).toBe(401);
  expect(await payer()).toMatchObject({ user: { login: "lee" } });

  const own = (await logged("lee")).filter(({ action }) => !action.startsWith("model_key"));
  expect(own).toMatchObject([
    { action: "session.started", actor: "lee", after: { method: "proxy" } },
    { action: "session.started", after: { method: "link" } },
    { action: "token.created", after: { scopes: ["read", "write"] } },
    { action: "user.changed", actor: ADMIN, before: { disabled: false }, after: { disabled: true } },
    { action: "session.refused", after: { method: "proxy" } },
    { action: "user.changed", after: { disabled: false } },
  ]);
  expect(await logged("lees-bot")).toMatchObject([
    { action: "agent.created", actor: "lee" },
    { action: "token.created" },
  ]);
  expect((await logged("instance")).at(-1)).toMatchObject({ action: "session.refused", after: { method: "link" } });
  for (const secret of secrets) expect(JSON.stringify(await services.db.select().from(events))).not.toContain(secret);
});

test("access for everyone and for a group holds alike in lookups and lists, and for people only", async () => {
  const [open, secret] = [await shopWithTask(), await shopWithTask()];
  const agent = world.service.withToken((await as("eve").post("/agents", { login: "eves-bot" })).body.token);
  await as("dev").get("/user");
  await sql(`update users set groups = '["developers"]' where login in ('dev', 'eves-bot')`);
  const grant = (path: string, group, permission) =>
    bodyOf(as(ADMIN).put(`${path}/access`, { group, permission }), 200);
  async function held(who) {
    const listed = (await who.get("/repos")).body.items;
    const toDecide = JSON.stringify((await who.get("/today")).body);
    return Promise.all(
      [open, secret].map(async ({ path, name }) => {
        const { permission = null } = (await who.get(path)).body;
        expect(listed.find((each) => each.name === name)?.permission ?? null).toBe(permission);
        expect(toDecide.includes(`acme/${name}"`)).toBe(permission === "write" || permission === "admin");
        return permission;
      }),
    );
  }
  const all = async () =>
    (await Promise.all([as("eve"), as("dev"), agent].map(held))).map((each) => each.join(" ").trim());

  expect(await all()).toEqual(["", "", ""]);
  await grant(open.path, "developers", "admin");
  expect(await all()).toEqual(["", "admin", ""]);
  await grant("/instance", null, "read");
  await grant("/instance", "developers", "write");
  expect(await all()).toEqual(["read read", "admin write", ""]);
  expect((await grant(secret.path, null, "none")).items).toEqual([
    { group: null, permission: "none", inherited: false },
    { group: "developers", permission: "write", inherited: true },
  ]);
  await open.member("eve", "write");
  await secret.member("dev", "read");
  expect(await all()).toEqual(["write", "admin write", ""]);
  expect(await secret.list("/collaborators")).toContainEqual(
    expect.objectContaining({ login: "dev", permission: "read", in_force: "write", because: "grant" }),
  );
  await grant("/instance", "developers", null);
  await grant("/instance", null, null);
  expect(await all()).toEqual(["write", "admin read", ""]);
  expect((await bodyOf(as(ADMIN).put(`${open.path}/access`, { permission: "read" }), 422)).details.field).toBe("group");

  await bodyOf(secret.send("put", "/tasks/1/permissions", { user_id: "eve", level: 2 }), 200);
  await bodyOf(secret.send("delete", "/tasks/1/permissions/eve"), 204);
  expect((await logged(`acme/${secret.name}`)).slice(-4)).toMatchObject([
    { action: "access.changed", actor: ADMIN, after: { everyone: true, permission: "none" } },
    { action: "access.changed", before: { permission: null }, after: { login: "dev", permission: "read" } },
    { action: "share.changed", after: { task: 1, login: "eve", level: 2 } },
    { action: "share.changed", before: { level: 2 }, after: { level: null } },
  ]);
});

test("a group's admins count as admins and payers, until their provider has not named the group for 60 days", async () => {
  const { services, withToken } = world.service;
  const shop = await world.project({ trigger: "request" });
  await Promise.all([identify("gus", ["leads"]), identify("hal", ["readers"])]);
  for (const [group, permission] of Object.entries({ leads: "admin", readers: "read" }))
    await bodyOf(shop.send("put", "/access", { group, permission }), 200);
  const gus = as("gus[sso]");
  await bodyOf(gus.put(`${shop.path}/settings`, { runtime: "static", accept_terms: true }), 200);
  const token = withToken((await gus.post("/user/tokens", {})).body.token);
  const repository = await findRepositoryByName(services.db, "acme", shop.name);
  async function afterDays(days: number) {
    await sql(`update identities set confirmed_at = confirmed_at - interval '${days} days' where subject = 'gus'`);
    await createSweepSteps(services).removeOldData();
    return {
      status: (await token.get(shop.path)).status,
      admins: (await listPossibleAdmins(services.db, repository.id, [ADMIN])).map(({ login }) => login).sort(),
      warning: (await payerWarnings(services, [repository])).get(repository.id),
    };
  }
  const inGroup = { status: 200, admins: [ADMIN, "gus[sso]"].sort(), warning: undefined };
  expect(await afterDays(59)).toEqual(inGroup);
  expect(await afterDays(2)).toEqual({ status: 404, admins: [ADMIN], warning: expect.stringContaining("gus[sso]") });
  expect((await logged("gus[sso]")).at(-1)).toMatchObject({ before: { groups: ["leads"] }, after: { groups: [] } });
  await identify("gus", ["leads"]);
  expect(await afterDays(0)).toEqual(inGroup);
});

test("a revoked token is in the audit log", async () => {
  const { id } = (await as("tom").post("/user/tokens", { name: "laptop" })).body;
  await bodyOf(as("tom").delete(`/user/tokens/${id}`), 204);
  expect((await logged("tom")).at(-1)).toMatchObject({ action: "token.revoked", before: { id, name: "laptop" } });
});

test("the last admin stays, also when two remove each other at once", async () => {
  const { services } = world.service;
  expect(await bodyOf(change(ADMIN, { is_admin: false }), 409)).toMatchObject({
    code: "admin_by_configuration",
    message: expect.stringContaining("ASSAY_ADMINS"),
  });
  await linkFor("mistyped", { admin: true });
  expect(await logged("mistyped")).toMatchObject([{ action: "user.changed", actor: null, after: { is_admin: true } }]);
  expect((await bodyOf(change(ADMIN, { disabled: true }), 409)).code).toBe("last_admin");
  expect((await bodyOf(change("mistyped", { admin: false }), 422)).details.field).toBe("admin");
  await bodyOf(change("mistyped", { disabled: true }), 200);

  const pair = ["boss-a", "boss-b"];
  for (const login of pair) {
    await as(login).get("/user");
    await bodyOf(change(login, { is_admin: true }), 200);
  }
  await bodyOf(change(ADMIN, { disabled: true }, "boss-a"), 200);
  expect(await firstAdmin(services)).toEqual({ login: "boss-a" });
  for (let round = 0; round < 5; round++) {
    const answers = await statuses(pair.map((login) => change(login, { is_admin: false }, login)));
    expect(answers.toSorted()).toEqual([200, 409]);
    await bodyOf(change(pair[answers.indexOf(200)], { is_admin: true }, pair[answers.indexOf(409)]), 200);
  }
  expect((await as("boss-a").get("/users?q=BOSS-&limit=1")).body).toMatchObject({
    items: [{ login: "boss-a", is_admin: true, disabled: false }],
    next: expect.any(String),
  });

  // Nobody could sign in to an unlinked `NAME[sso]` again.
  for (const { login } of [await identify("ida"), await identify("jo")]) {
    await as(login).get("/user");
    await bodyOf(change(login, { is_admin: true }, "boss-a"), 200);
  }
  for (const login of pair) await bodyOf(change(login, { is_admin: false }, login), 200);
  await bodyOf(as("ida[sso]").delete("/users/jo[sso]/identity"), 204);
  expect((await bodyOf(change("ida[sso]", { is_admin: false }, "ida[sso]"), 409)).code).toBe("last_admin");
  expect((await bodyOf(as("ida[sso]").delete("/users/ida[sso]/identity"), 409)).code).toBe("last_admin");
  expect((await as("ida[sso]").get("/users?q=ida[")).body.items).toMatchObject([{ issuer: "https://id.example.com" }]);

  await linkFor(ADMIN, { admin: true });
  await bodyOf(as(ADMIN).get("/users"), 200);
});

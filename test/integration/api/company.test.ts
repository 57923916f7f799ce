import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { resealSecrets } from "../../../infra/db/reseal.ts";
import { events } from "../../../infra/db/schema/events.ts";
import { listKeys } from "../../../infra/db/stored-keys.ts";
import { Secrets, secretPlaces } from "../../../infra/secrets/secrets.ts";
import { type Inbox, startInbox } from "../../support/mail.ts";
import { answer } from "../../support/provider.ts";
import { repositories } from "../../support/repository.ts";
import { ADMIN, eventually, MODEL_KEY, startService, type TestService } from "../../support/service.ts";

// The tests follow one company's day, each from where the last ended.
const COMPANY_KEY = "sk-test-made-up-company-key";
const COMMAND = "review --token made-up-command-secret";
const BOB = "bob@example.com";
const FINDING = { path: "a.js", line: 1, severity: "blocking", title: "Wrong value", body: "It is off by one." };
const DEFAULTS = { payer: "instance", trigger: "request", verify: false, analyzers: false };
const [SHOP, BANK, OWN] = ["/repos/acme/shop", "/repos/acme/bank", "/repos/acme/own"];
const folders = repositories();
const source = folders.withChange({ "a.js": "one\n" }, { "a.js": "two\n" });
let service: TestService;
let admin: ReturnType<TestService["as"]>;
let bob: typeof admin;
let bobsToken: typeof admin;
let inbox: Inbox;
let isModelStuck = false;

beforeAll(async () => {
  inbox = await startInbox();
  const script = () => (isModelStuck ? new Promise(() => {}) : { text: answer({ findings: [FINDING] }) });
  service = await startService({ script, env: { SMTP_URL: inbox.smtpUrl } });
  [admin, bob] = [service.as(ADMIN), service.as(BOB)];
  bobsToken = service.withToken((await bob.post("/user/tokens", { scopes: ["admin"] })).body.token);
});
afterAll(async () => {
  await service.stop();
  await inbox.stop();
  folders.remove();
});

const settingsOf = async (path: string) => (await admin.get(`${path}/settings`)).body;
const runsOf = async (path: string, task = 1) => (await admin.get(`${path}/tasks/${task}`)).body.runs;
const checkOf = async (path: string) => {
  const { sha } = (await admin.get(`${path}/pulls/1`)).body.head;
  const { body } = await admin.get(`${path}/commits/${sha}/check-runs`);
  return body.items[0];
};

test("many repositories are added in one step, and one that cannot be stops no other", async () => {
  const named = ["shop", "bank", "own"].map((name) => ({ owner: "acme", name, forge: "git", url: source.folder }));
  const { body } = await admin.post("/instance/repositories", { repositories: [{ ...named[0], url: "no" }, ...named] });
  expect(body.items).toMatchObject([
    { error: { code: "invalid_value" } },
    ...named.map(({ name }) => ({ full_name: `acme/${name}` })),
  ]);
  for (const path of [SHOP, OWN]) await admin.put(`${path}/collaborators/${BOB}`, { permission: "admin" });
  await bob.put("/user/model-keys/anthropic", { key: MODEL_KEY, accept_terms: true });
  expect((await bob.put(`${OWN}/settings`, { accept_terms: true })).status).toBe(200);
});

test("settings that are on say so when their payer's access has gone", async () => {
  await admin.delete(`${OWN}/collaborators/${BOB}`);
  expect((await settingsOf(OWN)).warning).toContain(`${BOB} no longer has admin access`);
  await admin.put(`${OWN}/collaborators/${BOB}`, { permission: "admin" });
  expect(await settingsOf(OWN)).not.toHaveProperty("warning");
});

test("only an instance admin gives the company's key, and one save turns the repositories on", async () => {
  expect((await admin.put("/instance/settings", DEFAULTS)).body.message).toContain("The company has no model key");
  const saved = await admin.put("/instance/model-keys/anthropic", { key: COMPANY_KEY });
  expect([saved.body, (await admin.get("/user")).body.model_keys]).toEqual([{ provider: "anthropic" }, []]);
  expect((await admin.get("/instance/model-keys")).body.items).toMatchObject([{ provider: "anthropic" }]);
  for (const client of [bob, bobsToken])
    expect((await client.put(`${OWN}/settings`, { payer: "instance" })).status).toBe(403);

  const { body } = await admin.put("/instance/settings", DEFAULTS);
  expect(body.kept).toMatchObject([{ repository: "acme/own" }]);
  for (const path of [SHOP, BANK])
    expect(await settingsOf(path)).toMatchObject({ ...DEFAULTS, enabled: true, uses_key_of: null });
  expect(await settingsOf(OWN)).toMatchObject({ payer: "personal", uses_key_of: { login: BOB }, trigger: "push" });
});

test("any admin, and their token, changes settings without moving the bill", async () => {
  expect((await bob.put(`${SHOP}/settings`, { daily_limit: 2, command: COMMAND })).body.payer).toBe("instance");
  const { body } = await bobsToken.put(`${SHOP}/settings`, { ...(await settingsOf(SHOP)), daily_limit: 1 });
  expect(body).toMatchObject({ payer: "instance", daily_limit: 1, inherited: expect.arrayContaining(["model"]) });
  expect(body.inherited).not.toContain("daily_limit");
  for (const [path, change] of [
    [SHOP, { payer: "personal", accept_terms: true }],
    [OWN, { accept_terms: true }],
    [OWN, { enabled: false }],
  ])
    expect((await bobsToken.put(`${path}/settings`, change)).body.code).toBe("session_required");
});

test("a review runs on the company's key, its limit mails the admins, and a raised limit leaves the check", async () => {
  await admin.put("/instance/settings", { ...DEFAULTS, model: "claude-haiku-4-5", usd_per_day: 5 });
  expect((await settingsOf(SHOP)).limits).toMatchObject({ usd_per_day: 5, is_instance_cap: true, runs_per_day: 1 });
  await bob.post(`${SHOP}/pulls`, { title: "Two", head: "feature", base: "main" });
  await bob.post(`${SHOP}/pulls/1/agent-review`);
  await eventually(async () => (await runsOf(SHOP))[0].state === "ready");
  expect(service.provider.requests.at(-1)).toMatchObject({
    headers: { "x-api-key": COMPANY_KEY },
    body: { model: "claude-haiku-4-5" },
  });
  expect((await bob.get(`${SHOP}/pulls/1/reviews`)).body.items[0].body).toContain("using the company's model key");

  source.commit({ "a.js": "three\n" });
  await bob.post(`${SHOP}/sync`);
  expect((await bob.post(`${SHOP}/pulls/1/agent-review`)).status).toBe(429);
  expect((await checkOf(SHOP)).output.summary).toContain("limit of 1 run a day");
  for (const reader of [admin, bob])
    await eventually(async () => expect((await reader.get("/emails")).body.items[0].body).toContain("company's"));
  await eventually(async () => expect((await inbox.messages()).flatMap(({ to }) => to).sort()).toEqual([ADMIN, BOB]));
  await bob.put(`${SHOP}/settings`, { daily_limit: 5 });
  expect(await checkOf(SHOP)).toMatchObject({
    conclusion: "action_required",
    output: { title: "Waiting for a review request", summary: expect.stringContaining("has been changed") },
  });
});

test("a fix, an audit and an answer start on it too, and turning the instance off stops them", async () => {
  isModelStuck = true;
  const before = service.provider.requests.length;
  expect((await bob.post(`${SHOP}/audits`, { ref: "main", models: ["claude-opus-4-1"] })).status).toBe(422);
  expect((await bob.post(`${SHOP}/pulls/1/fixes`, { instructions: "Tidy up." })).status).toBe(202);
  expect((await bob.post(`${SHOP}/audits`, { ref: "main" })).status).toBe(202);
  await bob.post(`${SHOP}/pulls/1/findings/F1/replies`, { body: "@assay why is it wrong?" });
  await eventually(() => service.provider.requests.length >= before + 2);
  await eventually(async () => expect(await runsOf(SHOP, 4)).toHaveLength(1));
  const keys = service.provider.requests.slice(before).map(({ headers }) => headers["x-api-key"]);
  expect(new Set(keys)).toEqual(new Set([COMPANY_KEY]));
  await admin.put("/instance/settings", { enabled: false });
  for (const task of [2, 3, 4]) expect(await runsOf(SHOP, task)).toMatchObject([{ state: "cancelled" }]);
  expect([(await settingsOf(BANK)).enabled, (await settingsOf(OWN)).enabled]).toEqual([false, true]);
});

test("many repositories change in one step, or none does", async () => {
  const change = (body: object) => admin.patch("/instance/repositories", body);
  const refused = await change({ daily_limit: 8 });
  expect([refused.status, refused.body.message]).toEqual([422, expect.stringContaining("because of acme/own")]);
  expect((await settingsOf(BANK)).daily_limit).toBe(50);
  expect((await change({ enabled: true, repositories: ["acme/absent"] })).status).toBe(422);
  const { body } = await change({ enabled: true, payer: "instance", inherited: ["model"] });
  expect(body.changed).toEqual(["acme/bank", "acme/own", "acme/shop"]);
  expect(await settingsOf(OWN)).toMatchObject({ payer: "instance", model: "claude-haiku-4-5", trigger: "push" });
});

test("of two saves from one version, one is refused", async () => {
  for (const path of [`${BANK}/settings`, "/instance/settings"]) {
    const { body: read } = await admin.get(path);
    const save = (usd_per_day: number) => admin.put(path, { ...read, usd_per_day, if_version: read.version });
    const [saved, refused] = (await Promise.all([save(2), save(3)])).sort((a, b) => a.status - b.status);
    expect([saved.status, refused.status]).toEqual([200, 409]);
    const message = expect.stringContaining(`is now ${saved.body.usd_per_day}`);
    expect(refused.body.details.faults).toContainEqual({ field: "usd_per_day", message });
  }
});

test("only an instance admin sets the prices by which the company's spend is counted", async () => {
  const path = `${SHOP}/settings`;
  const read = await settingsOf(SHOP);
  const prices = { "claude-opus-4-1": { input: 0, output: 0 } };
  for (const enabled of [true, false]) {
    const { status, body } = await bob.put(path, { ...read, enabled, prices });
    expect([status, body.details.field]).toEqual([422, "prices"]);
  }
  const given = (await admin.put(path, { ...read, prices })).body;
  expect((await bob.put(path, { ...given, drafts: true })).body).toMatchObject({ prices, drafts: true });
  expect((await bob.put(path, { ...read, prices: undefined })).body.prices).toEqual({});
});

test("every fault of a save is reported at once", async () => {
  const body = { payer: "personal", daily_limit: 0, agent: BOB, runtime: "custom", provider: "openai" };
  const { faults } = (await bob.put(`${OWN}/settings`, body)).body.details;
  expect(faults.map(({ field }) => field)).toEqual(["daily_limit", "accept_terms", "agent", "command", "provider"]);
});

test("the key is sealed again with a new master key, and its removal shows", async () => {
  const { db, secrets } = service.services;
  const next = new Secrets(Buffer.alloc(32, 2));
  expect(await resealSecrets(db, secrets, next)).toBe(2);
  const [{ sealedKey }] = await listKeys(db, null);
  expect(next.open(sealedKey, secretPlaces.modelKey(null, "anthropic"))).toBe(COMPANY_KEY);
  await resealSecrets(db, next, secrets);

  await admin.delete("/instance/model-keys/anthropic");
  expect((await settingsOf(SHOP)).warning).toContain("The company has no model key any more");
  expect((await bob.post(`${SHOP}/pulls/1/agent-review`)).body.code).toBe("payer_unavailable");
});

test("the audit log has each change, and no secret", async () => {
  const all = await service.services.db.select().from(events);
  const event = (actor, action, target, rest = {}) => expect.objectContaining({ actor, action, target, ...rest });
  expect(all).toEqual(
    expect.arrayContaining([
      event(ADMIN, "repository.added", "acme/bank"),
      event(ADMIN, "access.changed", "acme/bank", { after: { login: ADMIN, permission: "admin" } }),
      event(BOB, "model_key.saved", BOB, { after: { provider: "anthropic" } }),
      event(ADMIN, "model_key.saved", "instance"),
      event(ADMIN, "model_key.removed", "instance"),
      event(BOB, "settings.changed", "acme/shop", {
        before: { daily_limit: 2, inherited: [] },
        after: { daily_limit: 1, inherited: [] },
      }),
      event(ADMIN, "settings.changed", "instance", { after: { enabled: false, inherited: [] } }),
      event(ADMIN, "settings.changed", "acme/own", { before: expect.objectContaining({ uses_key_of: BOB }) }),
    ]),
  );
  for (const secret of [COMPANY_KEY, MODEL_KEY, COMMAND])
    expect(JSON.stringify(all) + service.logLines.join("")).not.toContain(secret);
});

test("a repository with prices of its own does not follow the instance onto the company's key", async () => {
  const saveInstance = (payer: string) => admin.put("/instance/settings", { enabled: false, drafts: true, payer });
  await saveInstance("personal");
  const given = { cheap: { prices: { mine: { input: 0, output: 0 } } }, plain: { drafts: false } };
  for (const [name, values] of Object.entries(given)) {
    await admin.post("/repos", { owner: "acme", name, forge: "git", url: source.folder });
    await admin.put(`/repos/acme/${name}/settings`, { enabled: false, ...values });
  }
  await saveInstance("instance");
  expect((await settingsOf("/repos/acme/cheap")).payer).toBe("personal");
  expect((await settingsOf("/repos/acme/plain")).payer).toBe("instance");
});

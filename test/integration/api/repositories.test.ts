import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { Ajv2020 } from "ajv/dist/2020.js";
import { ROUTES } from "../../../api/rest/registry.ts";
import { apiClient } from "../../support/api-client.ts";
import { answer } from "../../support/provider.ts";
import { repositories } from "../../support/repository.ts";
import { ADMIN, addRepository, eventually, startService, type TestService } from "../../support/service.ts";

const FINDING = { path: "a.js", line: 1, severity: "blocking", title: "Wrong value", body: "It is off by one." };
const folders = repositories();
const source = folders.withChange({ "a.js": "one\n" }, { "a.js": "two\n" });
const R = "/repos/acme/shop";
let service: TestService;
const who: Record<string, ReturnType<typeof apiClient>> = {};

beforeAll(async () => {
  service = await startService({ script: () => ({ text: answer({ findings: [FINDING] }) }) });
  await addRepository(service, "shop", source.folder, { verify: false, analyzers: false });
  who.admin = service.as(ADMIN);
  await who.admin.post("/agents", { login: "bot" });
  for (const [login, permission] of Object.entries({ reader: "read", writer: "write", owner: "admin", bot: "admin" }))
    await who.admin.put(`${R}/collaborators/${login}`, { permission });
  for (const login of ["reader", "writer", "owner"]) who[login] = service.as(login);
  for (const scope of ["read", "admin"]) await who.owner.post("/user/tokens", { scopes: [scope] });
  await who.writer.post(`${R}/pulls`, { title: "Two", head: "feature", base: "main" });
  await eventually(async () => (await who.reader.get(`${R}/tasks/1`)).body.runs?.[0].state === "ready");
});
afterAll(async () => {
  await service.stop();
  folders.remove();
});

function filled(path: string, values = {}) {
  const sha = source.git("rev-parse", "feature");
  const usual = { owner: "acme", repo: "shop", number: 1, run: 1, id: "F1", login: "bot", provider: "openai", sha };
  return path.replace(/\{(\w+)\}/g, (_, name) => ({ ...usual, ...values })[name]);
}
const call = (client, method: string, path: string, body?: unknown) =>
  client[method.toLowerCase()](path, method === "GET" ? undefined : body);

describe("access", () => {
  test("an outside author edits their own pull request while they have access", async () => {
    const path = await addRepository(service, "outside", source.folder);
    await who.admin.put(`${path}/collaborators/reader`, { permission: "read" });
    await who.reader.post(`${path}/pulls`, { title: "Mine", head: "feature", base: "main" });
    expect((await who.reader.patch(`${path}/pulls/1`, { title: "Still mine" })).body.title).toBe("Still mine");
    await who.admin.delete(`${path}/collaborators/reader`);
    expect((await who.reader.patch(`${path}/pulls/1`, { title: "Gone" })).status).toBe(404);
  });
});

test("a pull request's head can be sent back, but not changed", async () => {
  expect((await who.writer.patch(`${R}/pulls/1`, { head: "feature" })).status).toBe(200);
  expect((await who.writer.patch(`${R}/pulls/1`, { head: "main" })).body.details).toEqual({ field: "head" });
});

describe("reading", () => {
  test("every GET answers as OpenAPI says", async () => {
    const { paths } = (await apiClient(service.url).get("/openapi.json")).body;
    const ajv = new Ajv2020({ validateFormats: false });
    for (const { method, path, status } of ROUTES) {
      const promised = paths[path][method.toLowerCase()].responses[status];
      if (method !== "GET") continue;
      const { body } = await who.admin.get(filled(path));
      ajv.validate(promised.content["application/json"].schema, body);
      expect([path, ajv.errors]).toEqual([path, null]);
    }
  });

  test("a review shows as a task, a posted review, a comment, a check and the day's spend", async () => {
    const get = async (path: string) => (await who.reader.get(R + path)).body;
    const { task, reviewed_sha, findings } = await get("/pulls/1/agent-review");
    expect(task).toMatchObject({
      kind: "review",
      permission_level: 1,
      runs: [{ model_requests: 1, requested_by: null }],
    });
    expect((await get("/pulls/1/reviews")).items).toMatchObject([
      { state: "COMMENTED", user: { login: "assay" }, commit_id: reviewed_sha },
    ]);
    expect((await get("/pulls/1/comments")).items).toMatchObject([
      { id: findings[0].comment_id, path: "a.js", line: 1 },
    ]);
    expect((await get(`/commits/${reviewed_sha}/check-runs`)).items).toMatchObject([{ conclusion: "failure" }]);
    expect((await get("/tasks?status=ready&kind=review")).items).toHaveLength(1);
    expect((await get("/tasks?kind=fix")).items).toEqual([]);
    expect((await get("/tasks?status=done")).details).toEqual({ field: "status" });
    expect((await get("/usage")).items).toMatchObject([{ runs: 1, tokens: task.runs[0].tokens }]);
    expect((await who.writer.get("/today")).body.items).toEqual([]);
  });

  test("odd paths and queries are the caller's fault on every route", async () => {
    const cursors = ["9007199254740991", "1e400", '"\\u0000"', '"00000000-0000-4000-8000-000000000000"', "{"];
    const queries = [
      "limit=0",
      "limit=1&limit=2",
      "run=99999999999",
      ...cursors.map((text) => `cursor=${Buffer.from(text).toString("base64url")}`),
    ];
    for (const { method, path, params, query } of ROUTES) {
      const odd = Object.keys(params.shape).flatMap((name) =>
        ["4294967296", "%00", "%ED%A0%80"].map((value) => filled(path, { [name]: value })),
      );
      const targets = [...odd, ...(query ? queries.map((text) => `${filled(path)}?${text}`) : [])];
      const answers = await Promise.all(
        targets.map((target) => call(who.admin, method, target, { state: "open", approved: true })),
      );
      expect(targets.filter((_, index) => answers[index].status >= 500)).toEqual([]);
    }
  });

  test("pages follow each other without a gap or a repeat", async () => {
    for (const path of [`${R}/collaborators`, "/user/tokens"]) {
      const seen = [];
      let next = "";
      do {
        const { body } = await who.owner.get(`${path}?limit=1&cursor=${next}`);
        seen.push(...body.items);
        next = body.next;
      } while (next);
      expect(seen.length).toBeGreaterThan(1);
      expect(seen).toEqual((await who.owner.get(path)).body.items);
    }
    expect((await who.owner.get("/repos?cursor=nonsense")).status).toBe(422);
  });
});

test.each([
  [{ owner: "API" }, 422, "owner"],
  [{ name: ".." }, 422, "name"],
  [{ url: "relative/path" }, 422, "url"],
  [{ url: `${source.folder}/absent` }, 422, "url"],
  [{ owner: "ACME", name: "Shop" }, 409, "name"],
])("adding a repository with %j gets %i", async (change, status, field) => {
  const { body, ...rest } = await who.admin.post("/repos", {
    owner: "acme",
    name: "new",
    forge: "git",
    url: source.folder,
    ...change,
  });
  expect([rest.status, body.details]).toEqual([status, { field }]);
});

test("a wrong name and an unreadable address are reported together", async () => {
  const { body } = await who.admin.post("/repos", { owner: "acme", name: "a b", forge: "git", url: "/no/such" });
  expect(body.details.faults.map(({ field }) => field)).toEqual(["name", "url"]);
});

describe("settings", () => {
  test.each([
    [{ accept_terms: undefined }, "accept_terms", /uses your model key/],
    [{ daily_limit: 1001 }, "daily_limit", /from 1 to 1,000/],
    [{ dayly_limit: 5 }, "dayly_limit", /not a known key/],
    [{ agent: "writer" }, "agent", /agent account/],
    [{ runtime: "custom" }, "command", /needs `command`/],
    [{ provider: "openai" }, "provider", /no OpenAI model key/],
    [{ usd_per_day: 1, model: "unheard-of" }, "prices", /`prices`/],
    [{ prices: { "a\0": { input: 1, output: 1 } } }, "prices", /NUL/],
  ])("%j is refused", async (change, field, message) => {
    const { status, body } = await who.admin.put(`${R}/settings`, { accept_terms: true, ...change });
    expect([status, body.details, body.message]).toEqual([422, { field }, expect.stringMatching(message)]);
  });

  test("what was read can be put back, turning off keeps it, and a PUT replaces it all", async () => {
    const path = `${await addRepository(service, "tuned", source.folder)}/settings`;
    expect((await who.admin.get(path)).body).toEqual({ enabled: false });
    const { body } = await who.admin.put(path, { accept_terms: true, agent: "BOT", daily_limit: 3 });
    expect(body).toMatchObject({
      enabled: true,
      agent: { login: "bot" },
      uses_key_of: { login: ADMIN },
      daily_limit: 3,
    });
    expect((await who.admin.put(path, { ...body, accept_terms: true })).body).toEqual(body);
    expect((await who.admin.put(path, { enabled: false })).body).toEqual({
      ...body,
      enabled: false,
      uses_key_of: null,
      version: body.version + 1,
    });
    expect((await who.admin.put(path, { accept_terms: true })).body).toMatchObject({ enabled: true, daily_limit: 50 });
  });

  test("only the static runtime can be turned on without a key", async () => {
    const path = await addRepository(service, "keyless", source.folder);
    await who.admin.put(`${path}/collaborators/owner`, { permission: "admin" });
    expect((await who.owner.put(`${path}/settings`, { accept_terms: true })).status).toBe(422);
    expect((await who.owner.put(`${path}/settings`, { accept_terms: true, runtime: "static" })).status).toBe(200);
  });

  test("instance defaults reach new and unconfigured repositories, without the cap over all of them", async () => {
    const [untouched, off] = [
      await addRepository(service, "untouched", source.folder),
      await addRepository(service, "off", source.folder),
    ];
    await who.admin.put(`${off}/settings`, { enabled: false });
    const defaults = { accept_terms: true, daily_limit: 7, usd_per_day: 20, apply_to_existing: true };
    expect((await who.admin.put("/instance/settings", defaults)).body).toMatchObject({
      daily_limit: 7,
      usd_per_day: 20,
    });
    const { body: read } = await who.admin.get("/instance/settings");
    expect((await who.admin.put("/instance/settings", { ...read, accept_terms: true })).body).toEqual(read);
    const settingsOf = async (path: string) => (await who.admin.get(`${path}/settings`)).body;
    for (const path of [untouched, await addRepository(service, "later", source.folder)])
      expect(await settingsOf(path)).toMatchObject({
        enabled: true,
        daily_limit: 7,
        usd_per_review: 5,
        usd_per_day: 50,
        uses_key_of: { login: ADMIN },
      });
    expect([(await settingsOf(off)).enabled, (await settingsOf(R)).verify]).toEqual([false, false]);
    expect((await who.admin.put("/instance/settings", { enabled: false })).body).toMatchObject({
      enabled: false,
      usd_per_day: 20,
    });
    const uncapped = await who.admin.put("/instance/settings", { enabled: false, usd_per_day: null });
    expect(uncapped.body).toMatchObject({ usd_per_day: null });
  });
});

test("today lists a fix task for whoever started it, page by page, while they have access", async () => {
  const path = await addRepository(service, "fixes", source.folder, { trigger: "request" });
  const fixer = service.as("fixer");
  await who.admin.put(`${path}/collaborators/fixer`, { permission: "write" });
  await who.admin.put(`${path}/collaborators/writer`, { permission: "write" });
  await who.admin.post(`${path}/pulls`, { title: "Two", head: "feature", base: "main" });
  for (const number of [1, 2]) {
    const { status, body } = await fixer.post(`${path}/pulls/1/fixes`, { instructions: "Tidy up." });
    expect([status, body]).toMatchObject([202, { number, kind: "fix", runs: [{ requested_by: { login: "fixer" } }] }]);
    await fixer.post(`${path}/tasks/${number}/cancel`);
  }
  const first = (await fixer.get("/today?limit=1")).body;
  expect(first.items).toMatchObject([{ repository: "acme/fixes", number: 2, permission_level: 3 }]);
  expect((await fixer.get(`/today?cursor=${first.next}`)).body).toMatchObject({ items: [{ number: 1 }], next: null });
  expect((await fixer.get("/today?status=waiting")).body.items).toEqual([]);
  expect((await fixer.get("/today?status=cancelled")).body.items).toHaveLength(2);
  expect((await who.writer.get("/today")).body.items).toEqual([]);
  await who.admin.delete(`${path}/collaborators/fixer`);
  expect((await fixer.get("/today")).body.items).toEqual([]);
});

import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { createApp } from "../../../api/app.ts";
import { listen } from "../../../api/http/listener.ts";
import { signInLink } from "../../../cli/sign-in-link.ts";
import { resealSecrets } from "../../../infra/db/reseal.ts";
import { apiClient } from "../../support/api-client.ts";
import { queryOnce } from "../../support/database.ts";
import { ADMIN, MODEL_KEY, PROXY_SECRET, startService, type TestService } from "../../support/service.ts";

const FAILURE_LIMIT = 12;
const RATE_LIMIT = 60;
let service: TestService;

beforeAll(async () => {
  const env = { ASSAY_AUTH_FAILURE_LIMIT: String(FAILURE_LIMIT), ASSAY_RATE_LIMIT: String(RATE_LIMIT) };
  service = await startService({ env });
});
afterAll(() => service.stop());

const linkFor = (login: string) => signInLink(service.services.db, service.url, { login });
const visit = (link: string, method = "GET") => fetch(link, { method, redirect: "manual" });
const sessionOf = async (link: string) => (await visit(link)).headers.get("set-cookie").split(";")[0];
const mint = async (login: string, scopes: string[]) =>
  (await service.as(login).post("/user/tokens", { name: "test", scopes })).body;
const statuses = async (answers: Promise<{ status: number }>[]) => (await Promise.all(answers)).map((a) => a.status);

test("the audit log redacts a pasted token, but never a name that looks like one", async () => {
  const login = "assay_nightly_release_and_deployment_robot";
  const { token } = await mint(login, ["read"]);
  await service.as(login).post("/user/tokens", { name: token });
  const { items } = (await service.as(ADMIN).get(`/instance/events?actor=${login}&action=token.created`)).body;
  expect(items).toMatchObject(["[redacted]", "test"].map((name) => ({ actor: login, target: login, after: { name } })));
});

test("a new master key is in the audit log", async () => {
  const { db, secrets } = service.services;
  await resealSecrets(db, secrets, secrets);
  const { items } = (await service.as(ADMIN).get("/instance/events?action=master_key.rotated")).body;
  expect(items).toMatchObject([{ actor: null, target: "instance" }]);
});

test("text that is shown after the session has ended lacks an address's password", async () => {
  const body = new URLSearchParams({ do: "addGit", url: "https://ci:p@ss@git.example/shop", "_label:url": "Address" });
  const headers = { "sec-fetch-site": "same-origin" };
  const answer = await fetch(`${service.url}/setup`, { method: "POST", headers, body });
  expect(await answer.text()).toContain(">https://[redacted]@git.example/shop<");
});

test("a form that reaches two APIs at the same moment is acted on once", async () => {
  const second = await listen({ host: "127.0.0.1", port: 0 });
  second.serve(createApp(service.services).callback());
  const headers = { cookie: await sessionOf(await linkFor("ivy")), "sec-fetch-site": "same-origin" };
  const body = new URLSearchParams({ do: "token", _once: "one-page", agent: "", name: "laptop", scope: "read" });
  const post = async (url: string) => (await fetch(`${url}/account`, { method: "POST", headers, body })).text();
  const urls = [service.url, `http://127.0.0.1:${second.port}`];
  const pages = await Promise.all([...urls, ...urls].map(post)).finally(() => second.close());
  expect(pages.filter((page) => page.includes("Send this form again?"))).toHaveLength(3);
  expect((await apiClient(service.url, headers).get("/user/tokens")).body.items).toHaveLength(1);
});

describe("sessions", () => {
  test("a link signs in once, also when it is opened twice at the same moment", async () => {
    const link = await linkFor("ana");
    await visit(link, "HEAD");
    const [first, second] = (await Promise.all([visit(link), visit(link)])).sort((a, b) => a.status - b.status);
    expect([first.status, first.headers.get("location"), second.status]).toEqual([302, "/", 401]);
    expect(first.headers.get("set-cookie")).toMatch(/samesite=lax; httponly/);

    const cookie = first.headers.get("set-cookie").split(";")[0];
    const browser = apiClient(service.url, { cookie });
    expect((await browser.get("/user")).body).toMatchObject({ login: "ana", kind: "person", is_admin: false });
    await fetch(`${service.url}/logout`, { method: "POST", headers: { cookie } });
    expect((await browser.get("/user")).status).toBe(401);
  });

  test("links and sessions expire", async () => {
    const [link, cookie] = [await linkFor("ana"), await sessionOf(await linkFor("ana"))];
    const age = (table: string) => `update ${table} set expires_at = now() - interval '1 minute'`;
    for (const table of ["sessions", "sign_in_links"]) await queryOnce(service.databaseUrl, age(table));
    expect(await statuses([visit(link), apiClient(service.url, { cookie }).get("/user")])).toEqual([401, 401]);
  });

  test("the proxy's header counts only with its secret, and never for an agent", async () => {
    expect((await service.as("Bo@example.com").get("/user")).body).toMatchObject({ email: "Bo@example.com" });
    expect((await service.as("bo@example.com").get("/user")).body.login).toBe("Bo@example.com");
    await service.as("bo@example.com").post("/agents", { login: "bo-bot" });
    const forged = { "x-forwarded-email": ADMIN };
    const refused = [
      apiClient(service.url, forged),
      apiClient(service.url, { ...forged, "x-assay-proxy-secret": "wrong" }),
      service.as("bo-bot"),
      service.as("assay"),
      service.as(`bo@example.com, ${ADMIN}`),
    ];
    expect(await statuses(refused.map((client) => client.get("/user")))).toEqual([401, 401, 401, 401, 401]);
  });

  test.each([
    [{}, 201],
    [{ "sec-fetch-site": "same-origin" }, 201],
    [{ "sec-fetch-site": "cross-site" }, 403],
    [{ "sec-fetch-site": "same-site" }, 403],
    [{ origin: "https://elsewhere.example" }, 403],
    [{ origin: "null" }, 403],
    [{ "content-type": "text/plain" }, 403],
  ])("a session's change with the headers %j gets %i", async (headers, status) => {
    const withCookie = apiClient(service.url, { cookie: await sessionOf(await linkFor("cy")) });
    const answers = [withCookie, service.as("cy")].map((client) => client.post("/user/tokens", {}, headers));
    expect(await statuses(answers)).toEqual([status, status]);
  });

  test("our own origin may make changes, and a token may from anywhere", async () => {
    const own = await service.as("cy").post("/user/tokens", {}, { origin: service.url });
    const foreign = { origin: "https://elsewhere.example" };
    expect((await service.withToken(own.body.token).post("/user/tokens", {}, foreign)).status).toBe(201);
  });
});

describe("tokens and agents", () => {
  test("a token mints none with more scope, and only its owner revokes it", async () => {
    const { id, token } = await mint("di", ["write"]);
    const client = service.withToken(token);
    expect((await client.post("/user/tokens", { scopes: ["admin"] })).body.code).toBe("insufficient_scope");
    const reader = service.withToken((await client.post("/user/tokens", { scopes: ["read"] })).body.token);
    expect((await reader.post("/user/tokens", {})).body.scopes).toEqual(["read"]);
    expect((await reader.post("/agents", { login: "di-bot" })).status).toBe(403);
    expect((await service.as("cy").delete(`/user/tokens/${id}`)).status).toBe(404);
    expect((await service.as("di").delete(`/user/tokens/${id}`)).status).toBe(204);
    expect((await client.get("/user")).status).toBe(401);
  });

  test("an agent's tokens are for its creator and instance admins", async () => {
    const { body } = await service.as("eve").post("/agents", { login: "helper", name: "Helper" });
    const agent = service.withToken(body.token);
    expect((await agent.get("/user")).body).toMatchObject({ login: "helper", kind: "agent", name: "Helper" });
    const minters = [service.as("eve"), service.as(ADMIN), service.as("cy"), agent];
    expect(await statuses(minters.map((who) => who.post("/agents/helper/tokens")))).toEqual([201, 201, 403, 403]);
    expect((await service.as(ADMIN).post("/agents/eve/tokens")).status).toBe(404);
    expect((await service.as("eve").delete(`/agents/helper/tokens/${body.id}`)).status).toBe(204);
    expect((await agent.get("/user")).status).toBe(401);
  });

  test("an agent cannot take a login that is in use, reserved or an address", async () => {
    const attempts = ["EVE", "Assay", "admin", "new@example.com"].map((login) =>
      service.as("eve").post("/agents", { login }),
    );
    expect(await statuses(attempts)).toEqual([409, 409, 409, 422]);
  });
});

test("a model key needs a session and the terms, and no secret is stored or logged in the clear", async () => {
  const [fay, path] = [service.as("fay"), "/user/model-keys/openai"];
  const { token } = await mint("fay", ["admin"]);
  const link = await linkFor("fay");
  const [cookie, unusedLink] = [await sessionOf(link), await linkFor("fay")];
  expect((await service.withToken(token).put(path, { key: MODEL_KEY, accept_terms: true })).status).toBe(403);
  expect((await fay.put(path, { key: MODEL_KEY })).body.details).toEqual({ field: "accept_terms" });
  expect((await fay.put("/user/model-keys/other", { key: MODEL_KEY, accept_terms: true })).status).toBe(422);
  const answers = [
    await fay.put(path, `{"key": ${MODEL_KEY}}`),
    await fay.put(path, { key: MODEL_KEY, accept_terms: true }),
  ];
  expect(answers.map(({ status }) => status)).toEqual([400, 200]);
  expect((await fay.get("/user")).body.model_keys).toEqual(["openai"]);

  const tables = ["model_keys", "tokens", "sessions", "sign_in_links"];
  const rows = await Promise.all(tables.map((table) => queryOnce(service.databaseUrl, `select * from ${table}`)));
  const everything = JSON.stringify([rows, service.logLines, answers]);
  const secrets = [MODEL_KEY, token, PROXY_SECRET, ...[link, unusedLink, cookie].map((text) => text.split("=")[1])];
  expect(secrets.filter((secret) => everything.includes(secret))).toEqual([]);
  await fay.delete(path);
  expect((await fay.get("/user")).body.model_keys).toEqual([]);
});

describe("bad requests", () => {
  test.each([
    ["broken JSON", "{", 400],
    ["broken UTF-8", Buffer.from([0x22, 0xff, 0x22]), 400],
    ["a list", "[]", 422],
    ["deep nesting", `{"name":${"[".repeat(100_000)}${"]".repeat(100_000)}}`, 422],
    ["a NUL", { name: "a\0b" }, 422],
    ["a lone surrogate", { name: "a\ud800" }, 422],
    ["over 1 MiB", { name: "x".repeat(3 << 20) }, 413],
  ])("a body with %s is refused", async (_, body, status) => {
    const answer = await service.as("gus").post("/user/tokens", body);
    expect(answer.status).toBe(status);
    expect(answer.body.request_id).toBe(answer.headers.get("x-request-id"));
  });

  test("a fault of ours shows no internal text, and is logged under its request id", async () => {
    await queryOnce(service.databaseUrl, "alter table emails rename to moved");
    const { status, body } = await service.as("gus").get("/emails");
    await queryOnce(service.databaseUrl, "alter table moved rename to emails");
    expect([status, body.code]).toEqual([500, "internal_error"]);
    expect(body.message).not.toMatch(/emails|select/);
    expect(service.logLines.find((line) => line.includes(body.request_id))).toContain("does not exist");
  });

  test("the request rate is limited for each caller", async () => {
    const answers = await Promise.all(Array.from({ length: RATE_LIMIT + 3 }, () => service.as("hal").get("/user")));
    const refused = answers.filter(({ status }) => status === 429);
    expect(refused).toHaveLength(3);
    expect(Number(refused[0].headers.get("retry-after"))).toBeGreaterThan(0);
    expect((await service.as("gus").get("/user")).status).toBe(200);
  });

  test("an open page's refreshes use up neither limit", async () => {
    const cookie = await sessionOf(await linkFor("joy"));
    const refreshes = (count: number, cookie: string) => {
      const headers = { cookie, "x-assay-refresh": "old" };
      return statuses(Array.from({ length: count }, () => fetch(`${service.url}/account`, { headers })));
    };
    expect(await refreshes(RATE_LIMIT + 1, cookie)).toContain(429);
    expect((await apiClient(service.url, { cookie }).get("/user")).status).toBe(200);
    expect(await refreshes(FAILURE_LIMIT + 1, "assay_session=ended")).toContain(429);
    expect((await service.withToken("wrong").get("/user")).status).toBe(401);
  });

  test("wrong tokens meet a tighter limit, which leaves right ones alone", async () => {
    const { token } = await mint("gus", ["read"]);
    const guesses = Array.from({ length: FAILURE_LIMIT * 2 + 1 }, () => service.withToken("wrong").get("/user"));
    expect(await statuses(guesses)).toContain(429);
    expect((await service.withToken(token).get("/user")).status).toBe(200);
  });
});

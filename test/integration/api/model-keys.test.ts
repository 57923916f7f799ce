import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { saveModelKey } from "../../../api/use-cases/account.ts";
import { checkPayer, upstreamsOf } from "../../../app/runs/payer.ts";
import { ensureUser } from "../../../infra/db/users.ts";
import { historiesOf, textOf } from "../../histories/histories.ts";
import { json, rawUpstream } from "../../support/raw-upstream.ts";
import { ADMIN, MODEL_KEY, PROXY_SECRET, startService, type TestService } from "../../support/service.ts";

const refusing = (status, message) => json({ error: { message } }, status);
const ANSWERS = {
  "not-a-key-at-all": refusing(401, "invalid x-api-key"),
  "wrong-for-gemini": refusing(400, "Please pass a valid API key"),
  "may-not-list": refusing(403, "You have insufficient permissions. Missing scopes: api.model.read"),
  "provider-is-down": refusing(503, "Try later"),
  "provider-hangs-up": (response) => response.destroy(),
};
const WORKSPACES_KEY = "for-several-workspaces";

const provider = await rawUpstream((response) => {
  const { url, headers } = provider.received.at(-1);
  const key = headers["x-api-key"] ?? headers.authorization.slice("Bearer ".length);
  if (url === "/api/v1/models") return json({ data: [] })(response);
  if (key === WORKSPACES_KEY && !headers["anthropic-workspace-id"])
    return refusing(
      400,
      "anthropic-workspace-id is required when authenticating with an identity-linked API key",
    )(response);
  (ANSWERS[key] ?? json({ data: [] }))(response);
});
let service: TestService;

beforeAll(async () => {
  const { url } = provider;
  const env = { ASSAY_UPSTREAM_ANTHROPIC: url, ASSAY_UPSTREAM_OPENAI: url, ASSAY_UPSTREAM_OPENROUTER: `${url}/api` };
  service = await startService({ env });
});
afterAll(async () => {
  provider.server.close().closeAllConnections();
  await service.stop();
});

const save = (login, name, body) => service.as(login).put(`/user/model-keys/${name}`, { ...body, accept_terms: true });

async function accountPage(login, form?) {
  const headers = { "x-assay-proxy-secret": PROXY_SECRET, "x-forwarded-email": login, origin: service.url };
  const post = form && { method: "POST", body: new URLSearchParams(form) };
  return (await fetch(`${service.url}/account`, { headers, ...post })).text();
}

test.each([
  ["anthropic", "not-a-key-at-all", "Anthropic refused this key"],
  ["openrouter", "not-a-key-at-all", "OpenRouter refused this key"],
  ["openai", "wrong-for-gemini", "OpenAI refused this key"],
  ["anthropic", WORKSPACES_KEY, "the ID of a workspace"],
  ["openai", MODEL_KEY, null],
  ["openai", "may-not-list", null],
  ["openai", "provider-is-down", null],
  ["openai", "provider-hangs-up", null],
])("the %s key %s is saved, with the warning: %s", async (name, key, warning) => {
  const login = `${name}-${key}`;
  const { status, body } = await save(login, name, { key });
  expect([status, body]).toEqual([
    200,
    { provider: name, ...(warning && { warning: expect.stringContaining(warning) }) },
  ]);
  expect((await service.as(login).get("/user")).body.model_keys).toEqual([name]);
});

test("a key goes to the workers' address, never to the API's own or into a history", async () => {
  const other = await rawUpstream(json({ data: [] }));
  const { services } = service;
  const api = { ...services, config: { ...services.config, upstreams: { openai: other.url } } };
  const caller = { user: await ensureUser(services.db, "gil"), via: "session", scope: "admin" };
  const body = { key: "not-a-key-at-all", accept_terms: true };
  const { warning } = await saveModelKey(api, caller, { provider: "openai", body }).finally(() => other.server.close());
  expect([warning, other.received]).toEqual([expect.stringContaining("refused this key"), []]);
  expect(textOf(await historiesOf(services.temporal))).not.toContain(body.key);
});

test("the account page warns until a working key is saved", async () => {
  const form = { do: "saveKey", provider: "anthropic", workspace_id: "", accept_terms: "on" };
  expect(await accountPage("ana", { ...form, key: "not-a-key-at-all" })).toContain("Anthropic refused this key");
  expect(await accountPage("ana")).toContain("Anthropic refused this key");
  const page = await accountPage("ana", { ...form, key: WORKSPACES_KEY, workspace_id: " wrkspc_01 ", replace: "on" });
  expect([page.includes("wrkspc_01"), page.includes("refused")]).toEqual([true, false]);
});

test("a key's workspace goes to its payer's runs, and is replaced with the key", async () => {
  const { services } = service;
  async function workspaceAfter(body) {
    await save(ADMIN, "anthropic", body);
    const payer = await checkPayer(
      services,
      { id: crypto.randomUUID() },
      { provider: null, runtime: "builtin" },
      ADMIN,
    );
    return upstreamsOf(services, payer).anthropic.workspace;
  }
  expect(await workspaceAfter({ key: WORKSPACES_KEY, workspace_id: "wrkspc_01" })).toBe("wrkspc_01");
  expect(await workspaceAfter({ key: MODEL_KEY })).toBeNull();
  for (const [name, workspace_id] of [
    ["anthropic", "a\nb"],
    ["openai", "wrkspc_01"],
  ])
    expect((await save(ADMIN, name, { key: MODEL_KEY, workspace_id })).body.details).toEqual({ field: "workspace_id" });
});

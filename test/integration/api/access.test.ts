import { beforeAll, expect, test } from "@jest/globals";
import { createApp } from "../../../api/app.ts";
import { PAGES } from "../../../api/web/pages/registry.ts";
import { useService } from "../../e2e/life-support.ts";
import { mcpClient } from "../../support/mcp.ts";
import { ADMIN, eventually, PROXY_SECRET } from "../../support/service.ts";
import { ROUTE_TABLE, TOOL_TABLE } from "./access-table.ts";
import { PAGE_TABLE } from "./page-table.ts";
import { ROLES, SHARES } from "./roles.ts";

const world = useService();
const headersOf = { anonymous: {} };
const clients = {};
let values: Record<string, string | number>;
let tools: Awaited<ReturnType<Awaited<ReturnType<typeof mcpClient>>["listTools"]>>["tools"];

beforeAll(async () => {
  const { service } = world;
  const shop = await world.project();
  const boss = service.as(ADMIN);
  const mint = async (login: string, scope: string) =>
    (await service.as(login).post("/user/tokens", { scopes: [scope] })).body.token;
  const useToken = async (role: string, token: string) => {
    headersOf[role] ??= { authorization: `Bearer ${token}` };
    clients[role] = await mcpClient(service.url, token);
  };
  await shop.open();
  await shop.runsReach(1, "ready");
  await shop.send("put", "/settings", { enabled: false });
  await boss.post("/agents", { login: "spare" });
  await world.project({ agent: "spare" });
  await useToken("agent", (await boss.post("/agents", { login: "bot" })).body.token);
  await shop.send("put", "/collaborators/bot", { permission: "admin" });
  for (const permission of ["read", "write", "admin"]) await shop.member(`${permission}-user`, permission);
  for (const [index, role] of SHARES.entries())
    await shop.send("put", "/tasks/1/permissions", { user_id: `${role}-user`, level: index + 1 });
  for (const scope of ["read", "admin"]) await useToken(`${scope}Token`, await mint("admin-user", scope));
  for (const role of ROLES.filter((each) => !headersOf[each])) {
    const login = role === "instanceAdmin" ? ADMIN : `${role}-user`;
    headersOf[role] = { "x-assay-proxy-secret": PROXY_SECRET, "x-forwarded-email": login };
    await useToken(role, await mint(login, "admin"));
  }
  const names = { owner: "acme", repo: shop.name, id: "F1", login: "spare", provider: "openai", connection: "none" };
  values = { ...names, number: 1, run: 1, sha: shop.tip() };
  ({ tools } = await clients.read.listTools());
});

const filledIn = (route: string, changes: object) =>
  route.replace(/\{(\w+)\}/g, (_, name) => ({ ...values, ...changes })[name]).split(" ");

async function callPage(route: string, role: string, changes = {}) {
  const [method, path, action] = filledIn(route, changes);
  const response = await fetch(`${world.service.url}${path}?pull=1`, {
    method,
    headers: { ...headersOf[role], accept: "text/html", origin: world.service.url },
    body: action && new URLSearchParams({ do: action, ...PAGE_TABLE[route][2] }),
    redirect: "manual",
  });
  return { status: response.status, text: await response.text() };
}

async function callRoute(route: string, role: string, changes = {}) {
  const [method, path] = filledIn(route, changes);
  const headers = { ...headersOf[role], "content-type": "application/json" };
  const body = method === "GET" ? undefined : "[]";
  const response = await fetch(`${world.service.url}/api/v1${path}`, { method, headers, body });
  const text = await response.text();
  return { ...(!response.ok && JSON.parse(text)), status: response.status, request_id: null };
}

async function callTool(name: string, role: string, changes = {}) {
  if (role === "anonymous") return mcpClient(world.service.url).catch(({ code }) => ({ status: code }));
  const { required = [] } = tools.find((tool) => tool.name === name).inputSchema;
  const given = Object.fromEntries(required.map((key) => [key, { ...values, ...changes }[key]]));
  const { isError, structuredContent } = await clients[role].callTool({ name, arguments: given });
  return isError ? { ...structuredContent, request_id: null } : { status: 200 };
}

function isHidden(route: string, role: string) {
  return (
    route.includes("{repo}") && (role === "stranger" || (SHARES.includes(role) && !route.includes("/tasks/{number}")))
  );
}

/** Whatever is hidden must answer exactly as a repository that never existed does. */
async function checkRow(route: string, call: (role: string, changes?: object) => Promise<{ status: number }>) {
  const [allowed, passed] = ROUTE_TABLE[route] ?? PAGE_TABLE[route];
  const refusal = (role: string) => (isHidden(route, role) ? 404 : { anonymous: 401 }[role] || 403);
  const answers = Object.fromEntries(await Promise.all(ROLES.map(async (role) => [role, await call(role)])));
  expect(ROLES.map((role) => `${role} ${answers[role].status}`)).toEqual(
    ROLES.map((role) => `${role} ${allowed.includes(role) ? passed : refusal(role)}`),
  );
  for (const role of ROLES.filter((each) => isHidden(route, each)))
    expect(answers[role]).toEqual(await call(role, { repo: "absent" }));
}

test("the tables hold every route and every tool", async () => {
  const { paths } = (await world.service.as(ADMIN).get("/openapi.json")).body;
  const routes = Object.keys(paths).flatMap((path) =>
    Object.keys(paths[path]).map((verb) => `${verb.toUpperCase()} ${path}`),
  );
  expect(Object.keys(ROUTE_TABLE).sort()).toEqual(routes.sort());
  expect(Object.keys(TOOL_TABLE).sort()).toEqual(tools.map(({ name }) => name).sort());
});

test("the pages' table holds every form, and every other route that the app has", () => {
  const layers = createApp(world.service.services).middleware.flatMap(({ router }) => router?.stack ?? []);
  const routes = layers.flatMap(({ path, methods }) => {
    const forms = Object.keys(PAGES.find((page) => page.path === path)?.actions ?? { "": null });
    const named = methods.flatMap((method) =>
      method === "POST" ? forms.map((form) => `POST ${path} ${form}`.trim()) : `${method} ${path}`,
    );
    return named.map((route) => route.replace(/:(\w+)/g, "{$1}"));
  });
  const outside = routes.filter((route) => !/^HEAD | \/api\/v1\/| \/mcp$/.test(route));
  expect(Object.keys(PAGE_TABLE).sort()).toEqual(outside.sort());
});

test.each(PAGES.map(({ path }) => path))(
  "%s can be kept up to date: one state, one version, no id twice",
  async (path) => {
    const [address] = filledIn(path.replace(/:(\w+)/g, "{$1}"), {});
    const get = (headers = {}) =>
      fetch(`${world.service.url}${address}?pull=1`, { headers: { ...headersOf.instanceAdmin, ...headers } });
    // Code is coloured late when the machine is busy, which is a change.
    await eventually(async () => {
      const html = await (await get()).text();
      const ids = html.match(/ id="[^"]*"/g);
      expect(ids).toEqual([...new Set(ids)]);
      expect((await get({ "x-assay-refresh": /data-version="(\w+)"/.exec(html)[1] })).status).toBe(204);
    }, 15_000);
  },
);

test.each(Object.keys(PAGE_TABLE))("the page %s", (route) => checkRow(route, (...call) => callPage(route, ...call)));

test.each(Object.keys(ROUTE_TABLE))("%s", (route) => checkRow(route, (...call) => callRoute(route, ...call)));

test.each(Object.entries(TOOL_TABLE))("the tool %s is as %s", (name, route) =>
  checkRow(route, (...call) => callTool(name, ...call)),
);

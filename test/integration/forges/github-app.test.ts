import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "@jest/globals";
import { github } from "../../../infra/forges/github/adapter.ts";
import { addressesOf } from "../../../infra/forges/github/client.ts";
import { listInstalledRepositories } from "../../../infra/forges/github/installations.ts";
import { appManifest, convertManifest, manifestFormUrl } from "../../../infra/forges/github/manifest.ts";
import { authorizeUrl, signedInUser } from "../../../infra/forges/github/sign-in.ts";
import { attachAdapter } from "../../support/forges/adapter.ts";
import { departures } from "../../support/forges/github/published.ts";
import { type GitHubWorld, startGitHubWorld } from "../../support/forges/github.ts";

let world: GitHubWorld;
let on: Awaited<ReturnType<typeof attachAdapter>>;
const servers = [];

beforeAll(async () => {
  world = await startGitHubWorld();
  on = await attachAdapter(world);
});
afterEach(() => expect(world.faults.violations.splice(0)).toEqual([]));
afterAll(async () => {
  await world.close();
  on.receiver.close();
  for (const server of servers) server.close().closeAllConnections();
});

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  servers.push(server);
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function returnFrom(url: string, init = {}) {
  const response = await fetch(url, { ...init, redirect: "manual" });
  return Object.fromEntries(new URL(response.headers.get("location")).searchParams);
}

const callbackUrl = "https://assay.example/sign-in";

test.each([
  ["https://github.com/", "https://api.github.com", "https://api.github.com/graphql"],
  ["https://api.github.com", "https://api.github.com", "https://api.github.com/graphql"],
  ["https://acme.ghe.com", "https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql"],
  ["https://git.example:8443/api/v3", "https://git.example:8443/api/v3", "https://git.example:8443/api/graphql"],
])("%s has its API at %s", (url, rest, graphql) => {
  expect(addressesOf(url)).toMatchObject({ rest, graphql });
});

test("a plain token, a bad address and a name that is no name are refused", async () => {
  expect(() => github.connect(world.url, { token: "made-up" })).toThrow("A token cannot write check runs");
  expect(() => github.connect("git.example", world.credentials)).toThrow("http or https");
  expect(await on.connection.findRepository({ owner: "..", name: "app" })).toBeNull();
});

test("a token reaches one repository with one call's permission, and is reused", async () => {
  const before = world.tokens().length;
  for (const access of ["read", "read", "write"] as const) await on.forge.remote(access);
  const repositories = [on.repository.name];
  expect(world.tokens().slice(before)).toEqual([
    { repositories, permissions: { metadata: "read", contents: "read" } },
    { repositories, permissions: { metadata: "read", contents: "write" } },
  ]);
});

test("repositories appear and leave with the installation, across pages", async () => {
  const added = [];
  for (let count = 0; count < 11; count++) added.push(await world.addRepository());
  await added[0].setInstalled(false);
  const listed = await listInstalledRepositories(world.url, world.credentials);
  expect(listed.map(({ name }) => name)).toEqual([on.repository, ...added.slice(1)].map(({ name }) => name));
  expect(listed[0]).toEqual(on.hosted);
  expect(await on.connection.findRepository(added[0])).toBeNull();
  expect(on.events()).toEqual(Array(12).fill({ type: "repositories" }));
});

test("the manifest flow gives working credentials, once", async () => {
  const manifest = appManifest({
    name: "Assay",
    publicUrl: "https://assay.example",
    webhookUrl: on.receiver.url,
    redirectUrl: "https://assay.example/created",
    callbackUrl,
  });
  const form = { method: "POST", body: new URLSearchParams({ manifest: JSON.stringify(manifest) }) };
  const { code, state } = await returnFrom(manifestFormUrl(world.url, "a&b", "acme"), form);
  expect(state).toBe("a&b");
  const { appId, privateKey, webhookSecret, ...rest } = await convertManifest(world.url, code);
  expect(rest).toMatchObject(world.oauthClient);
  expect(await github.connect(world.url, { appId, privateKey }).self()).toEqual({ login: world.botLogin, isBot: true });
  await world.addRepository();
  const { headers, body } = on.receiver.deliveries.at(-1);
  expect(on.webhooks.isAuthentic(headers, body, webhookSecret)).toBe(true);
  expect(on.webhooks.isAuthentic(headers, Buffer.from(`${body} `), webhookSecret)).toBe(false);
  await expect(convertManifest(world.url, code)).rejects.toThrow("works once");
});

describe("signing in", () => {
  const consent = async () =>
    (await returnFrom(authorizeUrl(world.url, world.oauthClient.clientId, callbackUrl, "s"))).code;
  const signIn = async () => signedInUser(world.url, world.oauthClient, await consent());
  const alice = { login: "alice", name: "Alice", email: "alice@example.com" };

  test("gives an address only when it is verified and may be read", async () => {
    const id = world.browseAs(alice);
    expect(await signIn()).toEqual({ id, ...alice });
    const grantAgain = world.setPermission("emails", null);
    expect(await signIn()).toEqual({ id, ...alice, email: null });
    grantAgain();
    world.browseAs({ ...alice, verified: false });
    expect((await signIn()).email).toBeNull();
  });

  test("fails on a wrong secret and on a used code", async () => {
    world.browseAs(alice);
    const code = await consent();
    const wrong = { ...world.oauthClient, clientSecret: "wrong" };
    await expect(signedInUser(world.url, wrong, code)).rejects.toMatchObject({ kind: "credentials" });
    await signedInUser(world.url, world.oauthClient, code);
    await expect(signedInUser(world.url, world.oauthClient, code)).rejects.toThrow("Sign in again");
  });
});

describe("other answers", () => {
  const selfAt = async (listener: RequestListener) => github.connect(await serve(listener), world.credentials).self();

  test("a redirect is followed within the origin only", async () => {
    const reached = [];
    const elsewhere = await serve((request, response) => response.end(`${reached.push(request.url)}`));
    const redirectingTo = (location: string) => (request, response) => {
      if (request.url !== "/moved") response.writeHead(301, { location }).end();
      else response.writeHead(200, { "content-type": "application/json" }).end('{"id":1,"slug":"moved"}');
    };
    expect((await selfAt(redirectingTo("/moved"))).login).toBe("moved[bot]");
    await expect(selfAt(redirectingTo(elsewhere))).rejects.toThrow(`redirects to ${elsewhere}`);
    expect(reached).toEqual([]);
  });

  test("a spent hourly limit waits for its reset, and an unnamed wait is a minute", async () => {
    const spent = { "x-ratelimit-remaining": 0, "x-ratelimit-reset": Math.floor(Date.now() / 1000) + 3600 };
    const error = await selfAt((_, response) => response.writeHead(403, spent).end()).catch((thrown) => thrown);
    expect(error.retryAfterMs).toBeGreaterThan(3_000_000);
    await expect(selfAt((_, response) => response.writeHead(429).end())).rejects.toMatchObject({
      retryAfterMs: 60_000,
    });
  });

  test("a server that is not GitHub is named as the cause", async () => {
    await expect(selfAt((_, response) => response.end("<html>"))).rejects.toThrow("Check GitHub's address");
  });
});

test("the stand-in notices requests that depart from the API's description", () => {
  const body = { name: "Check", head_sha: "abc", status: "running" };
  const sent = { path: { owner: "a", repo: "b" }, query: { unknown: "1" }, body };
  expect(departures("POST /repos/{owner}/{repo}/check-runs", sent)).toEqual([
    expect.stringContaining("additional properties"),
    expect.stringContaining("allowed values"),
  ]);
});

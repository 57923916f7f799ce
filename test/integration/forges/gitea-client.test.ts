import { once } from "node:events";
import { createServer } from "node:http";
import { afterEach, expect, test } from "@jest/globals";
import { gitea } from "../../../infra/forges/gitea/adapter.ts";

const TOKEN = "t0ken-of-ours";
const servers = [];

/** Answers as a proxy in front of Gitea might. */
async function answering(status, headers = {}, body = "") {
  const paths = [];
  const server = createServer((request, response) => {
    paths.push(request.url);
    response.writeHead(status, headers).end(body);
  }).listen(0, "127.0.0.1");
  servers.push(server);
  await once(server, "listening");
  return { paths, url: `http://127.0.0.1:${server.address().port}` };
}

const failureAt = (url) =>
  gitea
    .connect(url, { token: TOKEN })
    .self()
    .catch((error) => error);

afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

test.each([
  [429, { "retry-after": "7" }, "", { kind: "rate-limited", retryAfterMs: 7000 }],
  [429, {}, "", { kind: "rate-limited", retryAfterMs: 60_000 }],
  [502, {}, "<html>", { kind: "unavailable" }],
  [422, {}, `{"message":"bad ${TOKEN}"}`, { kind: "rejected", message: expect.stringContaining("(bad [token])") }],
  [200, {}, "<html>", { kind: "rejected", message: expect.stringContaining("home page") }],
  [302, { location: "/again" }, "", { kind: "rejected" }],
])("%i with %j is classified", async (status, headers, body, error) => {
  expect(await failureAt((await answering(status, headers, body)).url)).toMatchObject(error);
});

test("the token does not follow a redirect to another origin", async () => {
  const other = await answering(200);
  const proxy = await answering(307, { location: other.url });
  expect((await failureAt(`${proxy.url}/git/`)).message).toContain(`redirects to ${other.url}`);
  expect([proxy.paths, other.paths]).toEqual([["/git/api/v1/user"], []]);
});

test("a dropped connection may pass", async () => {
  const { url } = await answering(200);
  servers[0].removeAllListeners("request").on("request", ({ socket }) => socket.destroy());
  expect(await failureAt(url)).toMatchObject({ isRetryable: true, message: expect.stringContaining("Cannot reach") });
});

test("a bad address, token or name is refused before any call", async () => {
  const { url, paths } = await answering(200);
  expect(() => gitea.connect("gitea.example.com", { token: TOKEN })).toThrow("such as https://");
  expect(() => gitea.connect(url, { token: "two\nlines" })).toThrow("needs an access token");
  expect(() => gitea.connect(url, { appId: "1", privateKey: "key" })).toThrow("needs an access token");
  expect(await gitea.connect(url, { token: TOKEN }).findRepository({ owner: "..", name: "user" })).toBeNull();
  expect(paths).toEqual([]);
});

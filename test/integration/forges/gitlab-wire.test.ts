import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, describe, expect, test } from "@jest/globals";
import { gitlab } from "../../../infra/forges/gitlab/adapter.ts";

const servers: Server[] = [];
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

async function listen(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  servers.push(server);
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const connect = async (listener: RequestListener) =>
  gitlab.connect(`${await listen(listener)}/api/v4/`, { token: "made-up" });

describe("the client", () => {
  test("follows a moved project within its origin, and keeps a long id whole", async () => {
    const connection = await connect(({ url }, response) => {
      if (url === "/api/v4/projects/a%2Fb%2Fold") response.writeHead(301, { location: "/api/v4/projects/1" }).end();
      else if (url === "/api/v4/projects/1")
        response.end('{"id":9007199254740993,"path":"new","namespace":{"full_path":"a/b"}}');
      else response.writeHead(404).end();
    });
    expect(await connection.findRepository({ owner: "a/b", name: "old" })).toMatchObject({
      forgeId: "9007199254740993",
      name: "new",
    });
  });

  test("does not take the token to another origin", async () => {
    const seen = [];
    const location = await listen((request, response) => response.end(String(seen.push(request.headers))));
    const connection = await connect((_request, response) => response.writeHead(302, { location }).end());
    await expect(connection.self()).rejects.toThrow("final address");
    expect(seen).toEqual([]);
  });

  test.each<[string, RequestListener, string, RegExp]>([
    ["a web page", (_request, response) => response.end("<html>"), "rejected", /connection's address/],
    ["a dropped connection", (request) => request.socket.destroy(), "unavailable", /Cannot reach GitLab/],
    [
      "an echoed token",
      (_request, response) => response.writeHead(400).end('{"error":"bad made-up"}'),
      "rejected",
      /bad \[token\]/,
    ],
  ])("explains %s", async (_name, listener, kind, message) => {
    await expect((await connect(listener)).self()).rejects.toMatchObject({
      kind,
      message: expect.stringMatching(message),
    });
  });

  test("refuses a bad address or token before any request", () => {
    expect(() => gitlab.connect("gitlab.example", { token: "made-up" })).toThrow("scheme");
    expect(() => gitlab.connect("https://gitlab.example", { token: "made\nup" })).toThrow("access token");
  });
});

describe("webhooks", () => {
  const common = { user: { id: 1, username: "alice" }, project: { id: 5 } };
  const attributes = {
    id: 9,
    note: "Hi",
    noteable_type: "MergeRequest",
    discussion_id: "d",
    created_at: "2025-05-17 18:08:09 UTC",
  };
  const noteEvents = (changed = {}, username = "alice") =>
    gitlab.webhooks.eventsOf(
      {},
      {
        ...common,
        object_kind: "note",
        user: { id: 1, username },
        merge_request: { iid: 2 },
        object_attributes: { ...attributes, ...changed },
      },
    );

  test.each([
    ["project_12_bot_9f8e7d", true],
    ["group_3_bot2", true],
    ["service_account_group_3_ab12", true],
    ["project_manager_bot", false],
    ["talbot", false],
  ])("%s is a bot: %s", (login, isBot) => {
    expect(noteEvents({}, login)).toMatchObject([{ author: { login, isBot }, createdAt: "2025-05-17T18:08:09.000Z" }]);
  });

  test.each([{ action: "update" }, { system: true }, { noteable_type: "Issue" }, { created_at: "soon" }])(
    "a note with %j is ignored",
    (changed) => {
      expect(noteEvents(changed)).toEqual([]);
    },
  );

  test("a reviewer is requested at opening, when added and when asked again, and not by other updates", () => {
    const bob = { username: "bob" };
    const requested = (action: string, reviewers?: object) =>
      gitlab.webhooks
        .eventsOf(
          {},
          {
            ...common,
            object_kind: "merge_request",
            object_attributes: { iid: 2, action },
            reviewers: [bob],
            changes: { reviewers },
          },
        )
        .flatMap((event) => (event.type === "review-requested" ? event.reviewer : []));
    expect(requested("open")).toEqual(["bob"]);
    expect(requested("update")).toEqual([]);
    expect(requested("update", { previous: [bob], current: [bob, { username: "eve" }] })).toEqual(["eve"]);
    expect(requested("update", { previous: [bob], current: [{ ...bob, re_requested: true }] })).toEqual(["bob"]);
  });

  test("a repeat keeps its id, and an empty secret admits nothing", () => {
    const idOf = (key: string | undefined, body: string) =>
      gitlab.webhooks.deliveryId({ "idempotency-key": key }, Buffer.from(body));
    expect(
      new Set([idOf("k", "a"), idOf("k", "a"), idOf("l", "a"), idOf(undefined, "a"), idOf(undefined, "b")]).size,
    ).toBe(4);
    expect(gitlab.webhooks.isAuthentic({ "x-gitlab-token": "" }, Buffer.from(""), "")).toBe(false);
  });
});

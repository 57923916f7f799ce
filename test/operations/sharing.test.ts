import { describe, expect, test } from "@jest/globals";
import { createParser } from "eventsource-parser";
import { createApp } from "../../api/app.ts";
import { listen } from "../../api/http/listener.ts";
import { BUG, bodyOf, gated, honestReview, RIGHT, useService, writes } from "../e2e/life-support.ts";
import { mcpClient } from "../support/mcp.ts";
import { ADMIN, eventually } from "../support/service.ts";

const world = useService();
const NOTE = { path: "math.js", start_index: 29, end_index: 34, anchor_content: "a - b", body: "Name these better" };
const share = (shop, user_id: string, level: number, task = 1) =>
  bodyOf(shop.send("put", `/tasks/${task}/permissions`, { user_id, level }), 200);
const mint = (login: string, scope = "write") =>
  bodyOf(world.service.as(login).post("/user/tokens", { scopes: [scope] }), 201);

async function reviewed(settings = {}) {
  const shop = await world.project({ trigger: "open", ...settings });
  await shop.open();
  await shop.runsReach(1, "ready");
  return shop;
}

/** Its review runs until `finish` is called. */
async function underReview() {
  const held = gated(honestReview);
  const shop = await world.project({}, { review: held.script });
  await shop.open();
  await eventually(() => shop.prompts.review.length === 1);
  return { ...shop, finish: held.open };
}

async function follow(shop, token: string, headers = {}, url = world.service.url) {
  const response = await fetch(`${url}/api/v1${shop.path}/tasks/1/transcript/stream`, {
    headers: { authorization: `Bearer ${token}`, ...headers },
  });
  const events = [];
  const parser = createParser({ onEvent: (event) => events.push({ ...event, data: JSON.parse(event.data) }) });
  const sink = new WritableStream({ write: (text) => parser.feed(text) });
  const ended = response.body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(sink)
    .then(
      () => events.at(-1),
      () => "cut",
    );
  return { status: response.status, ended, named: (name: string) => events.filter(({ event }) => event === name) };
}

describe("sharing", () => {
  test.concurrent("two people share, comment, address, downgrade and revoke", async () => {
    const shop = await reviewed();
    const task = `${shop.path}/tasks/1`;
    const [ann, bob] = [world.service.as("ann"), world.service.as("bob")];
    const { user_id } = await share(shop, "ann", 3);
    expect((await ann.get("/user")).body.id).toBe(user_id);
    expect((await ann.get("/today")).body.items).toMatchObject([{ number: 1, permission_level: 3 }]);
    expect((await ann.get("/repos")).body.items).toEqual([]);
    expect((await ann.get(task)).body.runs).toMatchObject([{ refuted: [], pre_merge_checks: expect.any(Array) }]);

    const capped = world.service.withToken((await mint("ann", "read")).token);
    expect((await capped.get(task)).body.permission_level).toBe(1);
    expect((await capped.post(`${task}/comments`, NOTE)).body.code).toBe("insufficient_scope");

    await bodyOf(ann.put(`${task}/permissions`, { user_id: "bob", level: 2 }), 200);
    const comment = await bodyOf(bob.post(`${task}/comments`, NOTE), 201);
    expect(comment).toMatchObject({ ...NOTE, status: "draft", created_by: { login: "bob" } });
    const patch = (who, change) => who.patch(`${task}/comments/${comment.id}`, change);
    await bodyOf(patch(ann, { body: "Not mine" }), 403);
    await bodyOf(patch(bob, { body: "Reworded" }), 200);
    await bodyOf(patch(ann, { status: "addressed" }), 200);

    expect((await shop.list("/tasks/1/permissions"))[1]).toMatchObject({ login: "bob", granted_by: { login: "ann" } });
    await share(shop, user_id, 1);
    await bodyOf(patch(ann, { status: "draft" }), 403);
    expect((await ann.get(`${task}/comments`)).body.items).toMatchObject([{ body: "Reworded", status: "addressed" }]);
    expect(await shop.list("/tasks/1/permissions")).toMatchObject([{ login: "ann", level: 1 }]);

    await bodyOf(shop.send("delete", "/tasks/1/permissions/ann"), 204);
    const gist = async (path: string) => ({ ...(await bodyOf(ann.get(path), 404)), request_id: null });
    for (const path of [`${shop.path}/tasks/99`, "/repos/no/such/tasks/1"])
      expect(await gist(task)).toEqual(await gist(path));
    expect((await ann.get("/today")).body.items).toEqual([]);
  });

  test.concurrent("bad shares and comments are refused by field", async () => {
    const shop = await reviewed();
    for (const [method, route, body, field] of [
      ["put", "permissions", { user_id: "cy", level: 4 }, "level"],
      ["put", "permissions", { user_id: "c y", level: 1 }, "user_id"],
      ["put", "permissions", { user_id: crypto.randomUUID(), level: 1 }, "user_id"],
      ["post", "comments", { ...NOTE, end_index: 3 }, "end_index"],
      ["post", "comments", { ...NOTE, end_index: 2 ** 31 }, "end_index"],
      ["post", "comments", { ...NOTE, body: " " }, "body"],
      ["post", "comments", { ...NOTE, path: "a\0" }, "path"],
      ["post", "comments", { ...NOTE, path: "no/such.js" }, "path"],
    ])
      expect((await bodyOf(shop.send(method, `/tasks/1/${route}`, body), 422)).details).toEqual({ field });
  });

  test.concurrent("the agent gets the chosen comments, and those it reports are addressed on delivery", async () => {
    const shop = await reviewed({ fix_approval: true });
    shop.model.fix = () => "true";
    await bodyOf(shop.send("post", "/pulls/1/fixes"), 202);
    await shop.runsReach(2, "ready");
    await share(shop, "dee", 3, 2);
    const dee = world.service.as("dee");
    await bodyOf(dee.get(`${shop.path}/tasks/1`), 404);
    const ids = [];
    for (const body of ["Done by it", "Left by it", "Never sent"])
      ids.push((await bodyOf(shop.send("post", "/tasks/2/comments", { ...NOTE, body }, dee), 201)).id);
    const elsewhere = (await shop.send("post", "/tasks/1/comments", NOTE)).body.id;
    await bodyOf(shop.send("patch", `/tasks/2/comments/${elsewhere}`, { status: "addressed" }, dee), 404);
    await bodyOf(shop.send("post", "/tasks/2/messages", { comments: [elsewhere] }), 422);
    const comments = ids.slice(0, 2);
    await bodyOf(shop.send("post", "/tasks/2/messages", { comments }, dee), 403);

    const report = `Renamed.\n\`\`\`json\n${JSON.stringify({ addressed: [ids[0], ids[2]] })}\n\`\`\``;
    shop.model.fix = () => `${writes("math.js", RIGHT)}cat <<'END'\n${report}\nEND\n`;
    await bodyOf(shop.send("post", "/tasks/2/messages", { comments }), 202);
    await shop.send("patch", `/tasks/2/comments/${ids[0]}`, { body: "Swapped afterwards" }, dee);
    expect((await shop.runsReach(2, "ready", "waiting"))[1]).toMatchObject({ comments, summary: "Renamed." });
    await bodyOf(shop.send("put", "/tasks/2/approvals/2", { approved: false, feedback: "Again" }), 200);
    await shop.runsReach(2, "ready", "cancelled", "waiting");
    for (const prompt of shop.prompts.fix.slice(1)) {
      expect(prompt).toMatch(/by dee, on math\.js, characters 29 to 34:\s+Done by it.*a - b.*Left by it/s);
      expect(prompt).not.toMatch(/Never sent|Swapped/);
    }
    const statuses = async () => (await shop.list("/tasks/2/comments")).map(({ status }) => status);
    expect(await statuses()).toEqual(["draft", "draft", "draft"]);
    await bodyOf(shop.send("put", "/tasks/2/approvals/3", { approved: true }), 200);
    await shop.runsReach(2, "ready", "cancelled", "ready");
    expect(await statuses()).toEqual(["addressed", "draft", "draft"]);
  });
});

describe("the live transcript", () => {
  test.concurrent("follows a run to its end, resumes, and stops when a share or token goes", async () => {
    const shop = await underReview();
    await share(shop, "eve", 1);
    const [kept, doomed, guests] = [await mint(ADMIN), await mint(ADMIN), await mint("eve")];
    const [whole, ...cutOff] = await Promise.all([kept, doomed, guests].map(({ token }) => follow(shop, token)));
    await shop.send("delete", "/tasks/1/permissions/eve");
    await world.service.as(ADMIN).delete(`/user/tokens/${doomed.id}`);
    for (const { ended } of cutOff) expect((await ended).data).toEqual({ reason: "access_ended" });

    shop.finish();
    expect((await whole.ended).data).toEqual({ reason: "finished" });
    const states = whole.named("task").map(({ data }) => data);
    expect([states[0], states.at(-1)]).toMatchObject([
      { state: "running" },
      { state: "ready", runs: [{ model_requests: 1 }] },
    ]);
    const entries = await shop.list("/tasks/1/transcript");
    expect(JSON.stringify(entries)).toContain(BUG.title);
    expect(whole.named("transcript").map(({ data }) => data)).toEqual(entries);

    const resumed = await follow(shop, kept.token, { "last-event-id": whole.named("transcript")[0].id });
    await resumed.ended;
    expect(resumed.named("transcript").map(({ data }) => data)).toEqual(entries.slice(1));
    expect((await follow(shop, kept.token, { "last-event-id": "x" })).status).toBe(422);
  });

  test.concurrent("is limited for each caller, and is cut when the listener closes", async () => {
    const shop = await underReview();
    await share(shop, "flo", 1);
    const { token } = await mint("flo");
    const listener = await listen({ host: "127.0.0.1", port: 0 });
    listener.serve(createApp(world.service.services).callback());
    const opening = Array.from({ length: 11 }, () => follow(shop, token, {}, `http://127.0.0.1:${listener.port}`));
    const streams = (await Promise.all(opening)).sort((a, b) => a.status - b.status);
    expect(streams.map(({ status }) => status)).toEqual([...Array(10).fill(200), 429]);
    await listener.close();
    expect(await streams[0].ended).toBe("cut");
    shop.finish();
  });
});

describe("MCP", () => {
  test.concurrent("an agent pulls findings, starts and cancels work, and updates comments", async () => {
    const shop = await reviewed();
    const client = await mcpClient(world.service.url, (await mint(ADMIN)).token);
    const call = async (name: string, given = {}) =>
      (await client.callTool({ name, arguments: { owner: "acme", repo: shop.name, ...given } })).structuredContent;
    const [{ number }] = (await call("list_pull_requests")).items;
    expect(await call("list_findings", { number })).toMatchObject({
      reviewed_sha: shop.tip(),
      findings: [{ id: "F1", ...BUG }],
      agent_prompt: expect.stringContaining("math.js:1: add subtracts"),
    });
    expect(await call("list_findings", { number, state: "fixed" })).toMatchObject({ findings: [], agent_prompt: null });
    expect((await call("get_finding", { number, id: "f1" })).agent_prompt).toContain(BUG.body);
    expect(await call("start_fix", { number, finding: ["F1"] })).toMatchObject({
      status: 422,
      details: { field: "finding" },
    });

    const instructions = "Mind the rounding.";
    expect((await call("request_review", { number, instructions })).runs).toMatchObject([{}, { instructions }]);
    await shop.runsReach(1, "ready", "ready");
    const held = gated(() => "true");
    shop.model.fix = held.script;
    const fix = await call("start_fix", { number, findings: ["F1"] });
    expect(await call("cancel_task", { number: fix.number })).toEqual({ cancelled: true });
    held.open();
    await eventually(async () => (await call("get_task", { number: fix.number })).state === "cancelled");
    expect((await call("list_tasks", { kind: "fix" })).items).toMatchObject([{ number: fix.number }]);

    await shop.send("post", "/tasks/1/comments", NOTE);
    const [{ id }] = (await call("list_comments", { number: 1, status: "draft" })).items;
    expect(await call("update_comment", { number: 1, id, status: "addressed" })).toMatchObject({ status: "addressed" });
    await expect(call("no_such_tool")).rejects.toThrow(/no such tool/);
  });

  test.concurrent.each([
    ["a ping", {}, 200],
    ["another origin", { headers: { origin: "https://other.example" } }, 403],
    ["a wrong token", { headers: { authorization: "Bearer wrong" } }, 401],
    ["a GET", { method: "GET", body: undefined }, 405],
    ["a batch", { body: "[]" }, 400],
    ["JSON that is no message", { body: "null" }, 400],
    ["a body over the limit", { body: " ".repeat(2 ** 20 + 1) }, 413],
  ])("%s gets its status", async (_, change, status) => {
    const usual = {
      authorization: `Bearer ${(await mint("gil")).token}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
    };
    const ping = { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }) };
    const response = await fetch(`${world.service.url}/mcp`, {
      ...ping,
      ...change,
      headers: { ...usual, ...change.headers },
    });
    expect(response.status).toBe(status);
  });
});

import { afterAll, afterEach, expect, test } from "@jest/globals";
import { freshDatabase } from "../../support/database.ts";
import { json, MESSAGES, PAYER_KEY, proxyBeforeRawUpstream, using } from "../../support/raw-upstream.ts";

const CHAT = "/openai/v1/chat/completions";
const database = await freshDatabase();
let rig = null;
afterEach(() => rig.end({ drainMs: 0 }));
afterAll(() => database.close());

/** `answer` is given the request, and returns what writes the response. */
async function start(ending, answer, options = {}) {
  const upstreams = (url) => {
    const address = { url: url + ending, key: PAYER_KEY };
    return { openai: address, anthropic: address };
  };
  const respond = (response) => answer(rig.received.at(-1))(response);
  rig = await proxyBeforeRawUpstream(database.db, respond, { upstreams, ...options });
}

const noRoute = ({ url }) => json({ error: { message: `No route for ${url}` } }, 404);
const urls = () => rig.received.map(({ url }) => url);

test.each([
  ["/v1beta/openai/", "/v1beta/openai/chat/completions", 2],
  ["/api/paas/v4", "/api/paas/v4/chat/completions", 2],
  ["/openai/deployments/d?api-version=2024-10-21", "/openai/deployments/d/chat/completions?api-version=2024-10-21", 2],
  ["/gateway", "/gateway/v1/chat/completions", 2],
  ["/gateway/v2", "/gateway/v2/v1/chat/completions", 3],
  ["/inference", "/inference/chat/completions", 3],
])("the address %s reaches %s, and a wrong guess is made once and is free", async (ending, served, sent) => {
  await start(ending, (request) => (request.url === served ? using(1, 1) : noRoute(request)));
  expect([(await rig.send({}, CHAT)).status, (await rig.send({}, CHAT)).status]).toEqual([200, 200]);
  expect(urls()).toHaveLength(sent);
  expect(await rig.end()).toMatchObject({ requests: 2, tokens: 4 });
});

test("an Azure deployment's address reaches Responses, which is not under the deployment", async () => {
  await start("/openai/deployments/d/chat/completions?api-version=1", () => using(1, 1));
  await rig.send({}, "/openai/v1/responses");
  expect(urls()).toEqual(["/openai/responses?api-version=1"]);
});

test("a 404 for the model is not sent elsewhere", async () => {
  await start("/gateway", () => json({ error: { message: "No such model" } }, 404));
  expect((await rig.send({}, CHAT)).status).toBe(404);
  expect(urls()).toEqual(["/gateway/v1/chat/completions"]);
});

test("an address's query is sent beside the request's own, and comes back in no error", async () => {
  await start("/?token=open%20sesame&s=xyz", ({ url }) => noRoute({ url: `${url}, given open sesame` }));
  const response = await rig.send({}, `${MESSAGES}?beta=true`);
  expect(urls()).toEqual(["/v1/messages?beta=true&token=open%20sesame&s=xyz"]);
  expect(response.body).toContain("No route for /v1/messages");
  expect(JSON.stringify([response, await rig.end()])).not.toMatch(/sesame|xyz/);
});

const tiersSent = () => rig.received.map(({ body }) => JSON.parse(body).service_tier);

test("a project set to Priority is asked for the standard tier, and the answer's tier is charged", async () => {
  const usage = { prompt_tokens: 100_000 };
  const project = ({ body }) => json({ usage, service_tier: JSON.parse(body).service_tier ?? "priority" });
  const price = { input: 10, output: 10 };
  await start("", project, { prices: { "gpt-5": price, "mistral-large": price } });
  for (const body of [{ model: "gpt-5" }, { model: "gpt-5", service_tier: "auto" }, { model: "mistral-large" }])
    await rig.send(body, CHAT);
  expect(tiersSent()).toEqual(["default", "default", undefined]);
  expect((await rig.end()).usd).toBe(1 + 1 + 2);
});

test.each([
  ["a server that refuses the tier is asked once", "", ["default", undefined, undefined]],
  ["a dated Azure API is not asked for a tier", "/openai?api-version=2024-10-21", [undefined, undefined]],
])("%s", async (_, ending, tiers) => {
  const refusal = json({ error: { message: "Unrecognized request argument supplied: service_tier" } }, 400);
  await start(ending, ({ body }) => (body.includes("service_tier") ? refusal : using(1, 1)));
  for (let sent = 0; sent < 2; sent++) expect((await rig.send({ model: "gpt-5" }, CHAT)).status).toBe(200);
  expect(tiersSent()).toEqual(tiers);
});

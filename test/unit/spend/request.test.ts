import { describe, expect, test } from "@jest/globals";
import { priceFinder } from "../../../domain/spend/prices.ts";
import { parseRequest, prepareRequest } from "../../../domain/spend/request.ts";
import { findRoute, RequestRefusal } from "../../../domain/spend/routes.ts";

function prepare(body, endpoint = "messages", policy = {}) {
  const sent = Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
  const route = { provider: "openrouter", endpoint, path: "" };
  const prepared = prepareRequest(route, parseRequest(route, sent), {
    models: [],
    priceOf: priceFinder({}),
    dollarCap: false,
    ...policy,
  });
  return { ...prepared, text: String(prepared.body), sent: JSON.parse(String(prepared.body)) };
}

const nested = (block) => ({ model: "m", messages: [{ content: [{ type: "tool_result", content: [block] }] }] });
const CAPPED = { dollarCap: true, priceOf: priceFinder({ m: { input: 4, output: 10 } }) };

describe("Spend is capped before it happens", () => {
  describe("refusals", () => {
    test.each([
      "/openai/v1/messages",
      "/anthropic/v1/messages/",
      "/anthropic/v1/messages/batches",
      "/anthropic/v1/messages/../files",
      "/anthropic/v1/%6dessages",
      "//anthropic/v1/messages",
      "/openai/v1/models",
      "/v1/messages",
    ])("POST %s", (path) => expect(() => findRoute("POST", path)).toThrow(RequestRefusal));

    test.each(["", "[]", "null", "7", '{"a":', '{"a":"'])("the body '%s'", (body) =>
      expect(() => prepare(body)).toThrow("must be a JSON object"),
    );

    test("a body too deep or too full, but not brackets inside text", () => {
      expect(() => prepare(`{"a":${"[".repeat(1e5)}${"]".repeat(1e5)}}`)).toThrow("levels deep");
      expect(() => prepare(`{"a":"\\\\","b":[${"0,".repeat(6e5)}0]}`)).toThrow("500,000 values");
      expect(prepare({ a: `"${"[".repeat(1000)}` }).sent.a).toHaveLength(1001);
    });

    test.each([0, -1, 1.5, "9", true, [], 1e30])("the output cap %j", (max_tokens) =>
      expect(() => prepare({ max_tokens })).toThrow("positive whole number"),
    );

    test.each([{ model: "b" }, {}])("%j when the model a is configured", (body) =>
      expect(() => prepare(body, "chat", { models: ["a"] })).toThrow("may use: a"),
    );

    test.each(["a:online", "a:free:ONLINE", "@preset/p", "a@preset/p", "a:nitro", "openrouter/auto", 7])(
      "the model %j",
      (model) => expect(() => prepare({ model })).toThrow(RequestRefusal),
    );

    test.each(
      `background previous_response_id conversation prompt best_of models route provider plugins preset container
      web_search_options speed inference_geo fallbacks fallback_credit_token thread resumption compaction billing_policy
      prediction audio moderation background_options access_programs storage_routing prompt_cache_options transforms
      store`.split(/\s+/),
    )("%s, even as an empty list", (field) => expect(() => prepare({ [field]: [] }, "chat")).toThrow(`\`${field}\``));

    test.each([
      { n: 2 },
      { n: "1" },
      { service_tier: "priority" },
      { service_tier: "ultrafast" },
      { modalities: ["text", "audio"] },
      { prompt_cache_retention: "24h" },
      { reasoning: { mode: "pro" } },
      { context_management: { edits: [{ type: "compact_20260112" }] } },
      { context_management: [{ type: "compaction" }] },
      { system: [{ cache_control: { ttl: "1h" } }] },
      { input: [{ id: "msg_1" }] },
      { type: "tool_use", input: [{ type: "item_reference" }] },
    ])("%j", (body) => expect(() => prepare(body)).toThrow(RequestRefusal));

    test.each([
      { type: "item_reference", id: "a" },
      { type: "container_upload" },
      { type: "compaction_trigger" },
      { type: "image", source: { type: "url", url: "https://example.com/a" } },
      { type: "document", source: { type: "file", file_id: "f" } },
      { type: "image_url", image_url: { url: "https://example.com/a" } },
      { type: "input_image", image_url: "https://example.com/a" },
      { type: "input_file", file_url: "https://example.com/a" },
      { type: "file", file: { file_id: "f" } },
      { type: "file", file: { file_data: "https://example.com/a" } },
      { role: "assistant", audio: { id: "a" } },
    ])("input it does not carry: %j", (block) => expect(() => prepare(nested(block))).toThrow("does not carry"));
  });

  describe("rewrites", () => {
    test("max_completion_tokens 1 and max_tokens 300 are both sent as 300", () => {
      const { sent } = prepare({ max_completion_tokens: 1, max_tokens: 300 }, "chat");
      expect(sent).toEqual({ max_completion_tokens: 300, max_tokens: 300 });
    });

    test("of an untyped tool, bash, web search and an unknown type, the first two remain", () => {
      const tools = [{ name: "a" }, { type: "bash_20250124" }, { type: "web_search_20250305" }, { type: "new" }];
      expect(prepare({ tools }).sent.tools).toEqual(tools.slice(0, 2));
    });

    test("provider tools go wherever they are declared", () => {
      const kept = [{ type: "function" }, { type: "shell", environment: { type: "local" } }];
      const tools = [...kept, { type: "shell" }, { type: "tool_search" }, { type: "openrouter:web_search" }];
      const addition = (type) => ({ type: "tool_addition", tool: { type: "tool_definition", definition: { type } } });
      const declare = (list, content) => ({
        input: [{ type: "additional_tools", tools: [{ type: "namespace", tools: list }] }],
        messages: [{ role: "system", content }],
        max_tokens: 1,
      });
      const { sent } = prepare({
        ...declare(tools, [addition("custom"), addition("web_fetch_20250910")]),
        mcp_servers: [],
      });
      expect(sent).toEqual(declare(kept, [addition("custom")]));
    });

    test.each([
      ["messages", {}, { max_tokens: 32_000 }],
      ["chat", { max_tokens: null }, { max_completion_tokens: 32_000 }],
      ["chat", { max_tokens: 5 }, { max_tokens: 5 }],
      ["responses", { store: true }, { max_output_tokens: 32_000, store: false }],
      ["responses", { max_tokens: 5 }, { max_tokens: 5, max_output_tokens: 5, store: false }],
      ["count_tokens", { tools: [{ type: "new" }], tool_choice: "any" }, { tools: [] }],
      [
        "chat",
        { stream: true, stream_options: { include_usage: false, a: 1 } },
        { stream: true, stream_options: { include_usage: true, a: 1 }, max_completion_tokens: 32_000 },
      ],
    ])("%s %j", (endpoint, body, sent) => expect(prepare(body, endpoint).sent).toEqual(sent));

    test("a repeated key is sent once, as it was checked", () => {
      expect(prepare('{"max_tokens":99999,"max_tokens":1}').text).toBe('{"max_tokens":1}');
    });

    test("harmless fields, tool schemas and tool arguments pass unchanged", () => {
      const body = {
        ...nested({ type: "tool_use", input: { file_id: "f", tools: ["a"], source: { type: "url" } } }),
        tools: [{ input_schema: { properties: { image_url: { type: "string" }, tools: {} } } }],
        context_management: { edits: [{ type: "clear_thinking_20251015" }] },
        max_tokens: 9,
        n: 1,
        background: false,
        conversation: null,
        service_tier: "auto",
        unheard_of: 1,
      };
      expect(prepare(body).sent).toEqual(body);
    });
  });

  describe("dollars", () => {
    test("a booking takes a token a byte and the allowances at the highest input rate", () => {
      const image = { type: "image", source: { type: "base64", data: "AA" } };
      const { booking, text } = prepare(
        { ...nested(image), tools: [{ type: "bash_20250124" }], max_tokens: 100 },
        "messages",
        CAPPED,
      );
      expect(booking.usd).toBeCloseTo(((text.length + 2000 + 2000 + 50_000) * 5 + 100 * 10) / 1e6, 9);
    });

    test.each([
      { type: "document", source: { type: "base64", media_type: "application/pdf" } },
      { type: "input_file", file_data: "JVBERi0=" },
      { type: "image_url", image_url: { url: "data:application/pdf;base64,JVBERi0=" } },
    ])("only a cap refuses the inline PDF %j", (block) => {
      expect(() => prepare(nested(block), "chat", CAPPED)).toThrow("inline PDFs");
      expect(prepare(nested(block)).sent).toMatchObject(nested(block));
    });

    test("a model with no price is refused under a cap, and has no cost without one", () => {
      expect(() => prepare({ model: "unknown" }, "chat", CAPPED)).toThrow("`prices` setting");
      expect(prepare({ model: "unknown" }).booking.usd).toBeNull();
    });
  });
});

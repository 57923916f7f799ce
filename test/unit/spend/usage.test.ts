import { describe, expect, test } from "@jest/globals";
import { calcPrice } from "@pydantic/genai-prices";
import { DEFAULT_MODELS } from "../../../domain/models.ts";
import { AnswerReader } from "../../../domain/spend/answer.ts";
import { bookingFor, chargeFor } from "../../../domain/spend/charge.ts";
import { Meter } from "../../../domain/spend/meter.ts";
import { findPrice, pricesSchema } from "../../../domain/spend/prices.ts";
import { readCounts } from "../../../domain/spend/token-counts.ts";
import { withoutKeyParts } from "../../../domain/upstream/redact.ts";

const SIZE = { bytes: 57, rewrittenBytes: 57, cap: 500, images: 0, predefinedTools: 0 };
const PRICE = findPrice("openai", "m", { m: { input: 10, output: 50, cache_read: 1, cache_write: 20 } });
const charge = (usage, price = PRICE) =>
  chargeFor(bookingFor(SIZE, price), { end: "complete", counts: readCounts(usage) });

describe("Spend is capped before it happens", () => {
  const details = { cached_tokens: 1000, cache_write_tokens: 200 };
  test.each([
    [
      "Anthropic",
      { input_tokens: 100, cache_read_input_tokens: 1000, cache_creation_input_tokens: 200, output_tokens: 10 },
    ],
    ["Chat", { prompt_tokens: 1300, prompt_tokens_details: details, completion_tokens: 10 }],
    ["Responses", { input_tokens: 1300, input_tokens_details: details, output_tokens: 10 }],
  ])("%s usage counts cache reads at a tenth, and prices each kind", (_, usage) => {
    expect(charge(usage)).toEqual({ tokens: 410, usd: 0.0065 });
  });

  test("compaction is added, a stated cost is believed, and nonsense is no usage", () => {
    const iterations = [
      { type: "compaction", input_tokens: 70 },
      { type: "message", input_tokens: 5 },
    ];
    expect(charge({ input_tokens: 5, iterations }).tokens).toBe(75);
    expect(charge({ prompt_tokens: 5, cost: 0.5 }).usd).toBe(0.5);
    expect(charge({ prompt_tokens: 5, cost_in_usd_ticks: 200_000_000 }, null).usd).toBe(0.02);
    expect(
      charge({ prompt_tokens: 5, cost: 0.5, is_byok: true, cost_details: { upstream_inference_cost: 2 } }).usd,
    ).toBe(2.5);
    expect(charge({ prompt_tokens: -5, completion_tokens: "9" }).tokens).toBe(557);
  });

  const usage = { prompt_tokens: 7, completion_tokens: 3 };
  test.each([
    [
      "Chat",
      [
        { choices: [{ finish_reason: "stop" }], usage: null },
        { choices: [], usage },
      ],
      10,
    ],
    ["OpenRouter", [{ choices: [{ finish_reason: "stop" }] }, { choices: [{ finish_reason: null }], usage }], 10],
    ["Responses", [{ type: "response.incomplete", response: { usage } }], 10],
    ["Responses with no usage", [{ type: "response.failed", response: { usage: null } }], 557],
    ["a server that sends running totals", [{ choices: [{}], usage }], 519],
  ])("a stream from %s that breaks off after these events", (_, events, tokens) => {
    const reading = new AnswerReader();
    for (const event of events) reading.readEvent(JSON.stringify(event));
    expect(chargeFor(bookingFor(SIZE, null), reading.outcome(false)).tokens).toBe(tokens);
  });

  test.each([
    ["Gemini", { prompt_tokens: 20, completion_tokens: 424, total_tokens: 1016 }, 996],
    [
      "xAI",
      { prompt_tokens: 20, completion_tokens: 9, total_tokens: 123, prompt_tokens_details: { cached_tokens: 6 } },
      103,
    ],
    ["no total", { prompt_tokens: 20, completion_tokens: 0, completion_tokens_details: { reasoning_tokens: 60 } }, 60],
    [
      "OpenAI",
      { input_tokens: 20, output_tokens: 70, total_tokens: 90, output_tokens_details: { reasoning_tokens: 60 } },
      70,
    ],
    [
      "a total with the cache",
      { input_tokens: 5, cache_read_input_tokens: 90, output_tokens: 7, total_tokens: 102 },
      7,
    ],
    ["a total that is too low", { prompt_tokens: 20, completion_tokens: 9, total_tokens: 0 }, 9],
  ])("reasoning counts as output, once: %s", (_, usage, output) => expect(readCounts(usage).output).toBe(output));

  function chargeOfStream(events, model = "m") {
    const reading = new AnswerReader();
    for (const event of events) reading.readEvent(typeof event === "string" ? event : JSON.stringify(event));
    return chargeFor(bookingFor(SIZE, PRICE, model), reading.outcome(true));
  }

  const error = { type: "error", error: { message: "Overloaded" } };
  const start = { type: "message_start", message: { content: [], usage: { input_tokens: 9, output_tokens: 1 } } };
  const block = (content_block) => ({ type: "content_block_start", content_block });
  const chunk = (delta) => ({ choices: [{ delta }] });
  const failed = (usage) => ({ type: "response.failed", response: { error: { message: "Busy" }, output: [], usage } });
  test.each([
    ["alone", [error], 0],
    ["after Anthropic's opening", [start, { type: "ping" }, block({ type: "text", text: "" }), error], 0],
    ["after a role", [chunk({ role: "assistant", content: "", tool_calls: [] }), error, "[DONE]"], 0],
    ["in a choice", [{ choices: [{ delta: { content: "" }, finish_reason: "error", error: { message: "Busy" } }] }], 0],
    ["that ends a response", [{ type: "response.created", response: { output: [] } }, failed(null)], 0],
    ["after text", [start, { type: "content_block_delta", delta: { text: "a" } }, error], 519],
    ["after hidden thinking", [start, block({ type: "thinking", thinking: "" }), error], 519],
    ["after reasoning", [chunk({ reasoning: "a" }), error], 519],
    ["after a reasoning item", [{ type: "response.output_item.added", item: { type: "reasoning" } }, error], 519],
    ["with usage that shows output", [failed({ input_tokens: 9, output_tokens: 30 })], 39],
  ])("an error inside a stream is free only before any output: %s", (_, events, tokens) => {
    expect(chargeOfStream(events).tokens).toBe(tokens);
  });

  test.each([
    ["gpt-6.1-sol", "default", 1],
    ["gpt-6.1-sol", "priority", 2],
    ["gpt-6.1-sol", "fast", 2],
    ["gpt-5.5", "priority", 2.5],
    ["gpt-6.1-sol", "ultrafast", 6],
    ["gpt-6.1-sol", "flex", 0.5],
    ["llama-4", "flex", 1],
  ])("%s in the %s tier is charged %d times its price", (model, service_tier, usd) => {
    const usage = { input_tokens: 100_000 };
    const opening = { type: "response.created", response: { service_tier: "auto" } };
    const responses = [opening, { type: "response.completed", response: { service_tier, usage } }];
    const chat = [
      { ...chunk({ content: "a" }), service_tier },
      { choices: [], usage },
    ];
    expect([responses, chat].map((events) => chargeOfStream(events, model).usd)).toEqual([usd, usd]);
  });

  test("a booking may fill the budget exactly, and the refusal speaks of the whole run", () => {
    const meter = new Meter({
      id: "run/2",
      allowance: { requests: 9, tokens: 500_000, usd: null },
      runLimits: { requests: 10, tokens: 2_000_000, usd: null },
      spentBefore: { requests: 1, tokens: 1_500_000, usd: 0 },
    });
    expect(meter.book({ tokens: 500_000, usd: 0 }).limit).toBeNull();
    expect(meter.book({ tokens: 1, usd: 0 }).limit).toContain("budget of 2M tokens (1.5M used, 500k booked)");
  });
});

describe("prices", () => {
  test.each(Object.entries(DEFAULT_MODELS))(
    "%s's default model has the library's, and the user's wins",
    (provider, model) => {
      const listed = calcPrice({ input_tokens: 1000, cache_read_tokens: 1000 }, model, { providerId: provider });
      const { base } = findPrice(provider, model, {});
      expect(base).toMatchObject({ input: 2, output: 10, cacheRead: 0.1 });
      expect(base.cacheRead / 1000).toBeCloseTo(listed.total_price, 9);
      expect(findPrice(provider, model, { [model]: { input: 7, output: 8 } }).base.input).toBe(7);
    },
  );

  test("a tiered model is booked at its highest tier and charged at the one it reached", () => {
    const price = findPrice("anthropic", "claude-sonnet-4-5", {});
    expect(bookingFor(SIZE, price).usd).toBe((2057 * 7.5 + 500 * 22.5) / 1e6);
    expect([200_000, 300_000].map((input_tokens) => charge({ input_tokens }, price).usd)).toEqual([0.6, 1.8]);
  });

  test.each(["", "constructor", "unknown", "google/lyria-3-pro-preview"])("'%s' has none", (model) => {
    expect(findPrice("openrouter", model, {})).toBeNull();
  });

  test.each([
    [[], "must map model names"],
    [{ m: { input: 1 } }, "dollars per million tokens"],
    [{ m: { input: -1, output: 1 } }, "dollars per million tokens"],
    [{ m: { input: 1, output: 1, cached: 1 } }, '"cache_read"'],
  ])("%j is rejected", (prices, message) => {
    expect(pricesSchema.safeParse(prices).error.issues[0].message).toContain(message);
  });
});

describe("cleaning a provider's error", () => {
  test("keeps model names", () => {
    const message = "No model Qwen2.5-Coder-32B-Instruct or claude-sonnet-4-5-20250929 for this task-list...";
    expect(withoutKeyParts(message, { key: "sk-abcdefgh", query: [] })).toBe(message);
  });

  test("treats right and wrong guesses at part of the key alike", () => {
    const guesses = "abcdefghij abcdefghiX sk-abcdefghij sk-abcdefghiX";
    expect(withoutKeyParts(guesses, { key: "sk-abcdefghijklmnop", query: [] })).toBe(
      "abcdefghij abcdefghiX [redacted] [redacted]",
    );
  });
});

import { describe, expect, test } from "@jest/globals";
import { DEFAULT_MODELS } from "../../../domain/models.ts";
import { StreamReading } from "../../../domain/spend/answer.ts";
import { bookingFor, chargeFor } from "../../../domain/spend/charge.ts";
import { Meter } from "../../../domain/spend/meter.ts";
import { findPrice, pricesSchema } from "../../../domain/spend/prices.ts";
import { withoutKeyParts } from "../../../domain/spend/redact.ts";
import { readCounts } from "../../../domain/spend/token-counts.ts";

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
    const reading = new StreamReading();
    for (const event of events) reading.read(JSON.stringify(event));
    expect(chargeFor(bookingFor(SIZE, null), reading.outcome(false)).tokens).toBe(tokens);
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
  test.each(Object.entries(DEFAULT_MODELS))("%s's default model has one, and the user's wins", (provider, model) => {
    expect(findPrice(provider, model, {}).base).toMatchObject({ input: 2, output: 10 });
    expect(findPrice(provider, model, { [model]: { input: 7, output: 8 } }).base.input).toBe(7);
  });

  test("a tiered model is booked at its dearest tier and charged at the one it reached", () => {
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
    expect(withoutKeyParts(message, "sk-abcdefgh")).toBe(message);
  });

  test("treats right and wrong guesses at part of the key alike", () => {
    const guesses = "abcdefghij abcdefghiX sk-abcdefghij sk-abcdefghiX";
    expect(withoutKeyParts(guesses, "sk-abcdefghijklmnop")).toBe("abcdefghij abcdefghiX [redacted] [redacted]");
  });
});

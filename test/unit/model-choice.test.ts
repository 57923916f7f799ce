import { expect, test } from "@jest/globals";
import { DEFAULT_MODELS, effortFor } from "../../domain/models.ts";
import { modelApis, readOpenAiApi } from "../../infra/config/model-upstreams.ts";

test.each([
  [DEFAULT_MODELS.anthropic, undefined, "medium"],
  [DEFAULT_MODELS.openrouter, null, "medium"],
  [DEFAULT_MODELS.anthropic, "high", "high"],
  [DEFAULT_MODELS.openai, null, null],
  ["claude-opus-4-5-20251101", "low", "low"],
  ["claude-sonnet-4-6", "low", "low"],
  ["claude-sonnet-4-5", "low", null],
  ["claude-opus-4-20250514", "low", null],
  ["claude-haiku-4-5", "low", null],
  ["gpt-4.1", "low", null],
  ["gpt-oss:20b", "low", "low"],
])("%s with the effort %s is asked for %s", (model, chosen, effort) => {
  expect(effortFor(model, chosen)).toBe(effort);
});

const AZURE = "https://acme.openai.azure.com/openai/v1";

test.each([
  ["gpt-4.1", "https://api.openai.com", null, ["responses"]],
  ["gpt-4.1", "https://eu.api.openai.com/v1", null, ["responses"]],
  [DEFAULT_MODELS.openai, AZURE, null, ["responses", "chat"]],
  ["qwen3-coder", "http://127.0.0.1:11434/v1", null, ["chat", "responses"]],
  [DEFAULT_MODELS.openai, "https://api.openai.com", "chat", ["chat"]],
  ["deployment", AZURE, "responses", ["responses"]],
])("%s at %s, given the choice %s, is asked by %j", (model, url, openAiApi, apis) => {
  expect(modelApis("openai", model, { url, openAiApi })).toEqual(apis);
});

test("ASSAY_OPENAI_API is read, and a wrong value is refused by name", () => {
  expect(["", " Chat\r", "responses"].map((value) => readOpenAiApi({ ASSAY_OPENAI_API: value }))).toEqual([
    null,
    "chat",
    "responses",
  ]);
  expect(() => readOpenAiApi({ ASSAY_OPENAI_API: "completions" })).toThrow(
    'ASSAY_OPENAI_API must be responses or chat, not "completions"',
  );
});

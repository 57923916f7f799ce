import { expect, test } from "@jest/globals";
import { agentChoice } from "../../domain/agent-choice.ts";
import { DEFAULT_MODELS } from "../../domain/models.ts";

test.each([
  ["builtin", null, null, ["openrouter", "openai"], "openrouter", DEFAULT_MODELS.openrouter],
  ["builtin", "openai", "m", ["anthropic", "openai"], "openai", "m"],
  ["builtin", null, null, [], null, null],
  ["claude-code", null, null, ["openai", "anthropic"], "anthropic", DEFAULT_MODELS.anthropic],
  ["codex", null, null, ["anthropic"], "openai", DEFAULT_MODELS.openai],
  ["codex", "openai", "m", ["openai"], "openai", "m"],
  ["custom", null, null, ["openai"], null, null],
  ["static", null, null, ["openai"], null, null],
])("%s, asked for %s and %s, with keys for %j", (runtime, asked, named, keys, provider, model) => {
  expect(agentChoice(runtime, asked, named, keys)).toEqual({ provider, model, conflict: null });
});

test("an agent program refuses another maker's provider", () => {
  const { conflict } = agentChoice("claude-code", "openrouter", null, ["openrouter"]);
  expect(conflict).toContain("works only with Anthropic, not with OpenRouter");
});

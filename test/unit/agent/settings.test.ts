import { expect, test } from "@jest/globals";
import { readSettings } from "../../../reviewer/agent/settings.ts";

const ENV = {
  ASSAY_JOB: "review",
  ASSAY_PROMPT_FILE: "prompt",
  ASSAY_PROVIDER: "anthropic",
  ASSAY_MODEL: "claude-sonnet-5-5",
  ASSAY_MODEL_API: "messages",
  ASSAY_SECONDS: "60",
  ASSAY_TOKENS_LEFT: "1000",
  ASSAY_REQUESTS_LEFT: "3",
  ANTHROPIC_BASE_URL: "http://proxy.invalid/anthropic",
  ANTHROPIC_API_KEY: "stand-in",
};

test.each([
  [{ ASSAY_MODEL: undefined }, "ASSAY_MODEL is not set"],
  [{ ASSAY_SECONDS: "soon" }, "ASSAY_SECONDS is not valid (soon)"],
  [{ ASSAY_USD_LEFT: "0" }, "ASSAY_USD_PER_INPUT_TOKEN is not set"],
])("%j is refused by name", (change, message) => {
  expect(() => readSettings({ ...ENV, ...change })).toThrow(message);
});

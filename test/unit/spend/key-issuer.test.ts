import { expect, test } from "@jest/globals";
import { modelAccess } from "../../../cli/local/model-access.ts";
import { DEFAULT_UPSTREAMS } from "../../../domain/providers.ts";
import { misplacedKey } from "../../../domain/upstream/key-issuer.ts";
import { DEFAULT_TIMEOUTS, Upstream } from "../../../infra/proxy/upstream.ts";

const GATEWAY = "https://llm.example.com/v1";
const [ANTHROPIC, OPENAI, OPENROUTER] = ["sk-ant-api03-made-up", "sk-proj-made-up", "sk-or-v1-made-up"];

test.each([
  ["anthropic", OPENAI, null, "from OpenAI, so it is not sent to Anthropic. Use it with the provider OpenAI."],
  ["anthropic", OPENAI, GATEWAY, "from OpenAI"],
  ["anthropic", "sk-svcacct-made-up", null, "from OpenAI"],
  ["anthropic", `sk-${"a".repeat(20)}T3BlbkFJ-made-up`, null, "from OpenAI"],
  ["openai", ANTHROPIC, null, "from Anthropic"],
  ["openai", OPENROUTER, "http://127.0.0.1:11434/v1", "from OpenRouter"],
  ["openrouter", OPENAI, null, "from OpenAI"],
  ["openai", OPENAI, "https://openrouter.ai/api/v1", "not sent to OpenRouter. Use another key, or correct the address"],
  ["openai", OPENAI, "https://api.groq.com/openai/v1", "not sent to Groq"],
  ["openai", "AIza-made-up", null, "from Google"],
  ["anthropic", "ghp_made-up", null, "from GitHub"],
  ["anthropic", "assay_made-up", null, "from Assay"],
  ["openai", ANTHROPIC, "https://anthropic.com.example.com", "from Anthropic"],
])("%s does not get %s at %s", (provider, key, url, reason) => {
  const address = { url: url ?? DEFAULT_UPSTREAMS[provider], key };
  expect(misplacedKey(provider, address)).toContain(reason);
  expect(misplacedKey(provider, address)).not.toContain(key);
  expect(() => new Upstream(provider, address, DEFAULT_TIMEOUTS)).toThrow(reason);
});

test.each([
  ["anthropic", ANTHROPIC, null],
  ["anthropic", ANTHROPIC, GATEWAY],
  ["openai", OPENAI, "https://eu.api.openai.com"],
  ["openrouter", OPENROUTER, null],
  ["anthropic", "sk-1234", GATEWAY],
  ["openai", `sk-${"a".repeat(48)}`, GATEWAY],
  ["openai", "0123456789abcdef", "https://shop.openai.azure.com/openai/v1"],
  ["openai", null, GATEWAY],
  ["openai", "AIza-made-up", "https://generativelanguage.googleapis.com/v1beta/openai/"],
  ["openai", "gsk_made-up", GATEWAY],
  ["openai", "ghp_made-up", "https://models.github.ai/inference"],
  ["openai", OPENROUTER, "https://openrouter.ai/api/v1"],
  ["anthropic", OPENROUTER, "https://openrouter.ai/api"],
  ["openai", ANTHROPIC, "https://api.anthropic.com/v1/"],
  ["openai", OPENROUTER, "https://gateway.example.com/v1/team/openrouter"],
])("%s gets %s at %s", (provider, key, url) => {
  expect(misplacedKey(provider, { url: url ?? DEFAULT_UPSTREAMS[provider], key })).toBeNull();
});

test("a key in the wrong variable stops only a command that would use it, and is never passed on", async () => {
  const refusal = "ANTHROPIC_API_KEY: This key is from OpenAI";
  const wrong = { ANTHROPIC_API_KEY: OPENAI };
  await expect(modelAccess({}, wrong)).rejects.toThrow(refusal);
  await expect(modelAccess({}, { ...wrong, OPENAI_API_KEY: OPENAI })).rejects.toThrow(refusal);
  await expect(modelAccess({ command: "true" }, wrong)).rejects.toThrow(refusal);
  expect((await modelAccess({ runtime: "static" }, wrong)).upstreams).toEqual({});
  const { upstreams } = await modelAccess({}, { ANTHROPIC_API_KEY: ANTHROPIC, OPENAI_API_KEY: OPENROUTER });
  expect(Object.keys(upstreams)).toEqual(["anthropic"]);
});

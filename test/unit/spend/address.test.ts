import { expect, test } from "@jest/globals";
import { basePaths, credentialHeaders } from "../../../domain/upstream/address.ts";
import { providerFailure } from "../../../domain/upstream/provider-failure.ts";

test.each([
  ["openai", "", ["/v1"]],
  ["openai", "/v1/?token=a", ["/v1"]],
  ["openai", "/openai/v1/", ["/openai/v1"]],
  ["openai", "/v1beta/openai/", ["/v1beta/openai", "/v1beta/openai/v1"]],
  ["openai", "/api/paas/v4", ["/api/paas/v4", "/api/paas/v4/v1"]],
  ["openai", "/openai?api-version=1", ["/openai", "/openai/v1"]],
  ["openai", "/openai/deployments/d/chat/completions?api-version=1", ["/openai/deployments/d"]],
  ["openai", "/v1/team/gateway/openai", ["/v1/team/gateway/openai/v1", "/v1/team/gateway/openai"]],
  ["openrouter", "/api", ["/api/v1", "/api"]],
  ["anthropic", "/gateway/v2", ["/gateway/v2/v1", "/gateway/v2"]],
])("%s at '%s' has its API under %j", (provider, path, paths) => {
  expect(basePaths(provider, new URL(`https://models.invalid${path}`))).toEqual(paths);
});

test.each([
  ["openai", "/v1", "k", { authorization: "Bearer k" }],
  ["openai", "/models?api-version=1", "k", { authorization: "Bearer k", "api-key": "k" }],
  ["openai", "/openai/v1", "k", { authorization: "Bearer k", "api-key": "k" }],
  ["openai", "/openai/v1", "eyJ.a.b", { authorization: "Bearer eyJ.a.b" }],
  ["anthropic", "", "k", { "x-api-key": "k", "anthropic-workspace-id": "w" }],
])("%s at '%s' takes the key %s in %j", (provider, path, key, headers) => {
  expect(credentialHeaders(provider, { url: `https://models.invalid${path}`, key, workspace: "w" })).toEqual(headers);
});

test.each([
  ["chat", 404, "Cannot POST /models/v1/chat/completions", /not found at its address.*ASSAY_UPSTREAM_OPENAI.*name\.$/],
  ["responses", 404, "404 page not found", /not found at its address.*ASSAY_OPENAI_API=chat/],
  ["chat", 404, "The model `x` does not exist", /does not know the model.*ASSAY_UPSTREAM_OPENAI/],
  ["chat", 400, "x is not a valid model ID", /does not know the model/],
  ["chat", 308, "The provider's redirect was not followed.", /not found at its address/],
  ["chat", 400, "Please pass a valid API key", /rejected the key.*Check OPENAI_API_KEY/],
  ["chat", 400, "Function tools are not supported here. Please use /v1/responses instead.", /API=responses/],
  ["chat", 404, "This model is only supported in v1/responses and not in v1/chat/completions.", /API=responses/],
  ["chat", 400, "The prompt triggered Azure OpenAI's content management policy.", /content filter refused/],
  ["chat", 403, 'x requires moderation. Your input was flagged for "violence".', /content filter refused/],
  ["chat", 400, "gemma does not support tools", /cannot call tools/],
  ["messages", 400, "Your credit balance is too low to access the Anthropic API.", /Add credit/],
  ["chat", 429, "Insufficient balance or no resource package.", /Add credit/],
  ["responses", 200, "You exceeded your current quota, please check your plan.", /quota is used up.*credit/],
  ["chat", 403, "Project `p` does not have access to model `gpt-4o`", /may not use the model/],
  ["messages", 400, "anthropic-workspace-id is required", /Set ANTHROPIC_WORKSPACE_ID/],
])("%s answered with %d, '%s', leads to its fix", (endpoint, status, message, fix) => {
  expect(providerFailure({ provider: "openai", endpoint, status, message }, null).message).toMatch(fix);
});

import { expect, test } from "@jest/globals";
import { APICallError } from "ai";
import { ModelFailure } from "../../../reviewer/agent/model-failure.ts";

function failure(statusCode, message = "No.", responseHeaders = {}) {
  return new ModelFailure(
    new APICallError({ message, statusCode, responseHeaders, url: "", requestBodyValues: {} }),
    "OpenAI",
  );
}

test.each([
  ["a bad request", failure(400), null],
  ["a wrong key", failure(401), null],
  ["no credit at OpenRouter", failure(402), null],
  ["a refusal", failure(403), null],
  ["no credit at OpenAI", failure(429, "You exceeded your current quota."), null],
  ["no credit, told in a stream", new ModelFailure({ code: "insufficient_quota", message: "No." }, "OpenAI"), null],
  ["x-should-retry: false", failure(500, "No.", { "x-should-retry": "false" }), null],
  ["a rate limit", failure(429, "No.", { "retry-after": "20" }), 20],
  ["a rate limit in milliseconds", failure(429, "No.", { "retry-after-ms": "250", "retry-after": "1" }), 0.25],
  ["a date that has passed", failure(429, "No.", { "retry-after": "Wed, 21 Oct 2015 07:28:00 GMT" }), 0],
  ["a rate limit of an hour", failure(429, "No.", { "retry-after": "3600" }), null],
  ["an outage of an hour", failure(503, "No.", { "retry-after": "3600" }), 3],
])("the wait after %s", (_, error, seconds) => {
  expect(error.waitAfter(0)).toBe(seconds);
});

test("waits grow, and end after four", () => {
  const [first, second, third, fourth, fifth] = [0, 1, 2, 3, 4].map((retries) => failure(502).waitAfter(retries));
  expect(0 < first && first < second && second < third && third < fourth).toBe(true);
  expect(fifth).toBeNull();
});

test.each([
  [400, "This model's maximum context length is 8192 tokens.", "too-long"],
  [400, "the request exceeds the available context size", "too-long"],
  [413, "The request body is larger than 32 MB.", "too-long"],
  [429, "Request too large for gpt-6.1-sol on tokens per min (TPM)", "too-long"],
  [429, "This request would exceed the rate limit. Reduce the prompt length or the maximum tokens.", "passing"],
])("%i %s is %s", (status, message, kind) => {
  expect(failure(status, message).kind).toBe(kind);
});

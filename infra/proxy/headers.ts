import type { IncomingHttpHeaders } from "node:http";
import type { Allowance } from "../../domain/spend/budget.ts";
import { BUDGET_HEADERS } from "../../domain/spend/budget.ts";
import type { Charge } from "../../domain/spend/charge.ts";
import { type UpstreamSecrets, withoutKey, withoutKeyParts } from "../../domain/upstream/redact.ts";

export type Headers = Record<string, string>;

const TO_PROVIDER = [
  "accept",
  "anthropic-beta",
  "anthropic-version",
  "openai-beta",
  "originator",
  "user-agent",
  "x-openai-internal-codex-responses-lite",
];
const TO_JAIL = ["content-type", "request-id", "retry-after", "retry-after-ms", "x-request-id", "x-should-retry"];
/** The usual content types, and request ids, which look as random as keys do and are what a provider's support asks for. */
const HARMLESS = /^(application\/json|text\/event-stream|req_\w+)$/;

function pick(headers: IncomingHttpHeaders, names: string[], clean: (value: string) => string): Headers {
  const picked: Headers = {};
  for (const name of names) {
    const sent = headers[name];
    const value = Array.isArray(sent) ? sent[0] : sent;
    if (value !== undefined) picked[name] = clean(value);
  }
  return picked;
}

export function headersForProvider(headers: IncomingHttpHeaders): Headers {
  return pick(headers, TO_PROVIDER, (value) => value);
}

export function headersForJail(headers: IncomingHttpHeaders, secrets: UpstreamSecrets): Headers {
  return pick(headers, TO_JAIL, (value) =>
    HARMLESS.test(value) ? withoutKey(value, secrets.key) : withoutKeyParts(value, secrets),
  );
}

export function budgetHeaders(left: Allowance, booked: Charge): Headers {
  const headers: Headers = {
    [BUDGET_HEADERS.requestsLeft]: String(left.requests),
    [BUDGET_HEADERS.tokensLeft]: String(left.tokens),
    [BUDGET_HEADERS.tokensBooked]: String(booked.tokens),
  };
  if (left.usd !== null) {
    headers[BUDGET_HEADERS.usdLeft] = left.usd.toFixed(6);
    headers[BUDGET_HEADERS.usdBooked] = (booked.usd ?? 0).toFixed(6);
  }
  return headers;
}

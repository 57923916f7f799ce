const TOO_LONG =
  /context[ _](length|window|size|limit)|(prompt|input) is too long|request[ _]too[ _]large|maximum (context|number of tokens|model length)/i;
const NO_CREDIT = /insufficient[ _](quota|credits|funds|balance)|credit balance|billing_/i;
/** Gemini names a delay of seconds even for a quota that is nil, or spent for the day. */
const SPENT_QUOTA = /PerDay|\blimit: 0\b/;
/** OpenAI says this of an empty account, and Gemini of a limit by the minute. */
export const OVER_QUOTA = /exceeded your current quota/i;
const PER_MINUTE_QUOTA = /RESOURCE_EXHAUSTED|per.?minute/i;
const BUSY = /rate.?limit|too.many.requests|overloaded|RESOURCE_EXHAUSTED/i;
/** OpenRouter's 402 while other requests have the balance reserved. */
const RESERVED_BALANCE = /in.flight.(budget_exhausted|requests)|openrouter_in_flight_budget/i;
const REFUSAL = /content.(filter|policy|management)|"(refusal|invalid_prompt|\w+_policy)"/i;
const INVALID = /invalid_request|authentication_error|permission_error/;

const DELAY = /(?:retryDelay\W+|(?:retry|try again) (?:in|after) )((?:\d[\d.]* ?[a-z]+)+)/i;
const SECONDS_IN: [RegExp, number][] = [
  [/^(ms|milli)/, 0.001],
  [/^s/, 1],
  [/^m/, 60],
  [/^h/, 3600],
];

/** `busy`: a rate limit or an overload. `transient`: any other fault that may go by itself. */
export type FailureKind = "busy" | "transient" | "too-long" | "permanent";

export interface FailedAnswer {
  /** The HTTP status, or the one that an error inside a 200 names. Null when there is none. */
  status: number | null;
  /** The error's message and its whole body, which has the codes. */
  text: string;
  headers: Record<string, string>;
}

export function failureKind(answer: FailedAnswer): FailureKind {
  const { status, text, headers } = answer;
  const namesWait = retryAfterSeconds(answer) !== null;
  if (status === 401 || status === 403) return "permanent";
  if (status === 402) return namesWait || RESERVED_BALANCE.test(text) ? "busy" : "permanent";
  if (NO_CREDIT.test(text) || SPENT_QUOTA.test(text) || REFUSAL.test(text)) return "permanent";
  if (OVER_QUOTA.test(text) && !namesWait && !PER_MINUTE_QUOTA.test(text)) return "permanent";
  if (status === 413 || TOO_LONG.test(text)) return "too-long";
  if (headers["x-should-retry"] === "false") return "permanent";
  if (status === 429 || status === 529) return "busy";
  if (status !== null && status < 500) return status === 408 ? "transient" : "permanent";
  if (BUSY.test(text)) return "busy";
  return status === null && INVALID.test(text) ? "permanent" : "transient";
}

/** The wait that the provider asks for, in a header or in words. */
export function retryAfterSeconds({ text, headers }: Omit<FailedAnswer, "status">): number | null {
  const { "retry-after-ms": milliseconds = "", "retry-after": after = "" } = headers;
  const readings = [
    Number.parseFloat(milliseconds) / 1000,
    Number.parseFloat(after),
    (Date.parse(after) - Date.now()) / 1000,
    secondsIn(DELAY.exec(text)?.[1]),
  ];
  const seconds = readings.find(Number.isFinite);
  return seconds === undefined ? null : Math.max(0, seconds);
}

/** Reads `26s`, `1m30s`, `250ms` or `30 seconds`. NaN for anything else. */
function secondsIn(duration = ""): number {
  const terms = [...duration.toLowerCase().matchAll(/([\d.]+) ?([a-z]+)/g)].map(
    ([, amount, unit = ""]) => Number(amount) * (SECONDS_IN.find(([name]) => name.test(unit))?.[1] ?? Number.NaN),
  );
  return terms.length > 0 ? terms.reduce((sum, term) => sum + term) : Number.NaN;
}

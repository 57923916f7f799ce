import { fieldsOf, isObject, type JsonObject, parseJson, parseObject } from "../json.ts";
import type { RequestOutcome } from "./charge.ts";
import { readCounts } from "./token-counts.ts";

export interface ProviderError {
  /** Null when there was no connection or no whole answer in time, or when an error inside a 200 names none. */
  status: number | null;
  message: string;
}

/** The error in a whole answer or a streamed event, in any provider's form. */
export function rawErrorIn(answer: JsonObject): unknown {
  return (
    answer.error ||
    fieldsOf(answer.response).error ||
    fieldsOf(choicesOf(answer)[0]).error ||
    (answer.type === "error" || answer.object === "error" ? answer : null)
  );
}

/** The types and codes that Anthropic, OpenAI and Azure give a rate limit. */
const RATE_LIMIT = /rate_limit|too_many_requests/;

export function errorIn(answer: JsonObject): ProviderError | null {
  const error = rawErrorIn(answer);
  if (!error) return null;
  const { code, type } = fieldsOf(error);
  const named = [code, type].some((name) => typeof name === "string" && RATE_LIMIT.test(name)) ? 429 : null;
  return {
    status: typeof code === "number" && code >= 400 && code < 600 ? code : named,
    message: providerErrorText(error) || JSON.stringify(error),
  };
}

const choicesOf = ({ choices }: JsonObject) => (Array.isArray(choices) ? choices.map(fieldsOf) : []);

const LAST_EVENTS: unknown[] = ["message_stop", "response.completed", "response.incomplete", "response.failed"];
/** Parts of an answer that are announced before they hold anything. One for thinking is not: its text may be hidden. */
const TEXT_PARTS: unknown[] = ["text", "message", "output_text"];
const isEmpty = (value: unknown) => !value || (Array.isArray(value) && value.length === 0);

/** Whether an event or a whole answer shows that the model has begun to think or write. */
function holdsOutput(event: JsonObject): boolean {
  const part = event.content_block ?? event.item ?? event.part;
  if (isObject(part) && !TEXT_PARTS.includes(part.type)) return true;
  const { text, content } = fieldsOf(part);
  if (![text, content, event.delta, event.content, event.output].every(isEmpty)) return true;
  return choicesOf(event).some(({ delta, message }) =>
    Object.entries(fieldsOf(delta ?? message)).some(([name, value]) => name !== "role" && !isEmpty(value)),
  );
}

/** Follows an answer, streamed or whole and in any provider's form, for its usage and how it ended. */
export class AnswerReader {
  error: ProviderError | null = null;
  private readonly usage: JsonObject = {};
  private serviceTier: string | undefined;
  private hasOutput = false;
  private hasFinalUsage = false;
  private hasLastEvent = false;
  private hasFinishReason = false;

  readEvent(data: string): void {
    if (data.trim() === "[DONE]") this.hasLastEvent = true;
    const event = data.includes("{") ? parseObject(data) : null;
    if (event) this.read(event);
  }

  readWhole(answer: JsonObject): void {
    this.read(answer);
    this.hasLastEvent = true;
  }

  /** `intact` says that the HTTP answer ended in good order, which alone does not show that the model had finished. */
  outcome(intact: boolean): RequestOutcome {
    const counts = readCounts(this.usage);
    const hasWorked = this.hasOutput || (this.hasFinalUsage && counts !== null && counts.output > 0);
    if (this.error && !hasWorked) return { end: "unbilled" };
    const complete = this.hasFinalUsage || this.hasLastEvent || (intact && this.hasFinishReason);
    return { end: complete ? "complete" : "cut", counts, serviceTier: this.serviceTier };
  }

  private read(event: JsonObject): void {
    const response = fieldsOf(event.response);
    this.error ??= errorIn(event);
    this.hasOutput ||= holdsOutput(event);
    if (LAST_EVENTS.includes(event.type)) this.hasLastEvent = true;
    const choices = choicesOf(event);
    if (choices.some((choice) => choice.finish_reason)) this.hasFinishReason = true;
    const tier = event.service_tier ?? response.service_tier;
    if (typeof tier === "string") this.serviceTier = tier;

    const usage = event.usage ?? fieldsOf(event.message).usage ?? response.usage;
    if (!isObject(usage)) return;
    // Counts are cumulative, and a later event may leave some of them out or null.
    for (const [name, value] of Object.entries(usage)) if (value !== null) this.usage[name] = value;
    const isRunningTotal = !(event.usage || this.hasLastEvent) || (choices.length > 0 && !this.hasFinishReason);
    if (!isRunningTotal && readCounts(usage)) this.hasFinalUsage = true;
  }
}

const MAX_DEPTH = 12;

/**
 * The message of a provider's error, unwrapped from Gemini's list, OpenRouter's `metadata.raw`, JSON inside
 * a message, or the list of faulty fields that Mistral and vLLM give. Empty when it has none.
 */
export function providerErrorText(error: unknown, depth = 0): string {
  if (depth > MAX_DEPTH) return "";
  const inner = (value: unknown) => providerErrorText(value, depth + 1);
  if (typeof error === "string") return (/^\s*[[{]/.test(error) && inner(parseJson(error))) || error.trim();
  if (Array.isArray(error)) return error.map(inner).filter(Boolean).join("; ");
  if (!isObject(error)) return "";
  const own = inner(error.message ?? error.msg) || inner(error.detail);
  const place = Array.isArray(error.loc) ? error.loc.filter((key) => typeof key !== "object").join(".") : "";
  const wrapped = isObject(error.metadata) ? inner(error.metadata.raw) : "";
  const nested = inner(error.error);
  return (isObject(error.error) && nested) || [place, own || nested, wrapped].filter(Boolean).join(": ");
}

import type { Outcome } from "./charge.ts";
import { fieldsOf, isObject, type JsonObject, parseObject } from "./json.ts";
import { readCounts } from "./token-counts.ts";

export interface AnswerError {
  /** The HTTP status that the error gives for itself. */
  status: number | null;
  message: string;
}

/** The error in a whole answer or a streamed event, in any provider's form. */
export function errorIn(answer: JsonObject): AnswerError | null {
  const error = answer.error || fieldsOf(answer.response).error || (answer.type === "error" ? answer : null);
  if (!error) return null;
  const { code, message = error } = fieldsOf(error);
  return {
    status: typeof code === "number" && code >= 400 && code < 600 ? code : null,
    message: typeof message === "string" ? message : JSON.stringify(error),
  };
}

const LAST_EVENTS: unknown[] = ["message_stop", "response.completed", "response.incomplete", "response.failed"];

/** Follows a streamed answer, in any provider's form, for its usage and how it ended. */
export class StreamReading {
  error: AnswerError | null = null;
  private usage: JsonObject = {};
  private hasFinalUsage = false;
  private hasLastEvent = false;
  private hasFinishReason = false;

  read(data: string): void {
    if (data.trim() === "[DONE]") this.hasLastEvent = true;
    const event = data.includes("{") ? parseObject(data) : null;
    if (!event) return;
    this.error ??= errorIn(event);
    if (LAST_EVENTS.includes(event.type)) this.hasLastEvent = true;
    const choices = Array.isArray(event.choices) ? event.choices : [];
    if (choices.some((choice) => fieldsOf(choice).finish_reason)) this.hasFinishReason = true;

    const usage = event.usage ?? fieldsOf(event.message).usage ?? fieldsOf(event.response).usage;
    if (!isObject(usage)) return;
    // Counts are cumulative, and a later event may leave some of them out or null.
    this.usage = { ...this.usage, ...Object.fromEntries(Object.entries(usage).filter(([, value]) => value !== null)) };
    const isRunningTotal = !event.usage || (choices.length > 0 && !this.hasFinishReason);
    if (!isRunningTotal && readCounts(usage)) this.hasFinalUsage = true;
  }

  /** `intact` says that the HTTP answer ended in good order, which alone does not show that the model had finished. */
  outcome(intact: boolean): Outcome {
    const counts = readCounts(this.usage);
    const complete = this.hasFinalUsage || this.hasLastEvent || (intact && this.hasFinishReason);
    return { end: complete ? "complete" : "cut", counts };
  }
}

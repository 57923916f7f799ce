import { createParser } from "eventsource-parser";
import { fieldsOf, isObject, type JsonObject, parseObject } from "../../domain/json.ts";
import { AnswerReader, rawErrorIn } from "../../domain/spend/answer.ts";

/** A response with status 200, read to its end. */
export interface RawAnswer {
  /** One JSON object, from a server that was not asked for a stream or ignored `stream`. */
  isWhole: boolean;
  /** A whole answer is one event. */
  events: JsonObject[];
  /** The first error that it carries in spite of its status. */
  error: unknown;
}

const WEB_PAGE = {
  type: "invalid_request_error",
  message: "it is a web page. Check the provider's address, which must be that of its API.",
};

export const listOf = (value: unknown) => (Array.isArray(value) ? value.map(fieldsOf) : []);

export function parseRawAnswer(body: string): RawAnswer {
  if (/^\s*</.test(body)) return { isWhole: false, events: [], error: WEB_PAGE };
  const whole = /^\s*\{/.test(body) ? parseObject(body) : null;
  if (whole) return { isWhole: true, events: [whole], error: rawErrorIn(whole) };
  const events: JsonObject[] = [];
  const parser = createParser({
    onEvent: ({ data }) => {
      if (!/^\s*(\[DONE\])?\s*$/.test(data)) events.push(parseObject(data) ?? { error: "an event is not valid JSON" });
    },
  });
  // The last event counts even if no blank line ends it.
  parser.feed(`${body}\n\n`);
  return { isWhole: false, events, error: events.map(rawErrorIn).find(Boolean) };
}

/** The answer as the SDK is to read it. */
export function bodyOf({ isWhole, events }: RawAnswer, isChat: boolean): string {
  const texts = events.map((event) => JSON.stringify(isChat ? inStandardForm(event) : event));
  return isWhole ? texts.join("") : texts.map((text) => `data: ${text}\n\n`).join("");
}

/** Compatible servers leave out what is empty, mix up `delta` and `message`, and send arguments as objects. */
function inStandardForm(event: JsonObject): JsonObject {
  const choices = listOf(event.choices).map(({ delta, message, finish_reason, ...choice }) => {
    const { tool_calls, ...said } = fieldsOf(delta ?? message);
    const calls = listOf(tool_calls).map((call) => {
      const called = fieldsOf(call.function);
      return isObject(called.arguments)
        ? { ...call, function: { ...called, arguments: JSON.stringify(called.arguments) } }
        : call;
    });
    const turn = { ...said, tool_calls: calls };
    return { ...choice, delta: turn, message: turn, finish_reason: finish_reason || null };
  });
  return { ...event, choices };
}

/** By the proxy's own rule: the answer failed before the model had written anything. */
export function isUnbilled({ events }: RawAnswer): boolean {
  const reading = new AnswerReader();
  for (const event of events) reading.readEvent(JSON.stringify(event));
  return reading.outcome(true).end === "unbilled";
}

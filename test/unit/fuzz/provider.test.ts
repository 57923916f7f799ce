import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { AnswerReader, providerErrorText } from "../../../domain/spend/answer.ts";
import { parseBody } from "../../../domain/spend/body.ts";
import { RequestRefusal } from "../../../domain/spend/routes.ts";
import { cleanError } from "../../../domain/upstream/redact.ts";
import { always, oneOf, textOf } from "./always.ts";

const KEY = "made-up-key-0123456789";
const KEYS =
  `error message detail loc metadata raw type code usage input_tokens output_tokens prompt_tokens cost response
  choices delta toString`.split(/\s+/);
const text = textOf([...'"\\{}[], x', KEY, "message_stop", "error"], 6);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    text,
    oneOf(null, 5, -1, 1e300),
    fc.array(tie("value"), { maxLength: 2 }),
    fc.dictionary(oneOf(...KEYS), tie("value"), { maxKeys: 4 }),
  ),
}));
const object = fc.dictionary(oneOf(...KEYS), value);

test("a request's body is read as JSON reads it, or refused", () => {
  always(object, fc.nat(), (body, cut) => {
    const json = JSON.stringify(body);
    expect(JSON.stringify(parseBody(json))).toBe(json);
    expect(() => parseBody(json.slice(0, cut % json.length))).toThrow(RequestRefusal);
  });
});

test("any error has a cause in words, and keeps no key", () => {
  always(value, (error) => {
    expect(typeof providerErrorText(error)).toBe("string");
    expect(cleanError(JSON.stringify(error), { key: KEY, query: [] })).not.toContain(KEY);
  });
});

test("no stream of events gives an amount that is negative or not a number", () => {
  always(
    fc.array(
      fc.oneof(
        text,
        object.map((event) => JSON.stringify(event)),
      ),
    ),
    (events) => {
      const reading = new AnswerReader();
      for (const event of events) reading.readEvent(event);
      JSON.stringify(reading.outcome(true), (_, item) => {
        if (typeof item === "number") expect(item >= 0 && Number.isFinite(item)).toBe(true);
        return item;
      });
    },
  );
});

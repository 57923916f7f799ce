import { parseJson } from "../../../domain/json.ts";

/** Turns a setting into the text of its field, and back. Text that it cannot read stays text, which the schema refuses. */
export interface Codec {
  write(value: unknown): string;
  read(typed: string): unknown;
}

const write = (value: unknown) => String(value ?? "");
const optional = (codec: Codec): Codec => ({ ...codec, read: (typed) => (typed ? codec.read(typed) : null) });

const text: Codec = { write, read: (typed) => typed };
/** Commas may only group thousands. */
const whole: Codec = {
  write,
  read: (typed) => (/^(\d+|[1-9]\d{0,2}(,\d{3})+)$/.test(typed) ? Number(typed.replaceAll(",", "")) : typed),
};
/** No comma at all: to many, 1,500 is a dollar and a half. */
const dollars: Codec = {
  write,
  read: (typed) => (/^\$?(\d+|\d*\.\d+)(e-\d+)?$/.test(typed) ? Number(typed.replace("$", "")) : typed),
};

export const CODECS = {
  text,
  optionalText: optional(text),
  whole,
  optionalWhole: optional(whole),
  cap: optional(dollars),
  flag: optional({ write, read: (typed) => typed === "true" }),
  autoIfTicked: { write: (value) => (value === "auto" ? "on" : ""), read: (typed) => (typed ? "auto" : "off") },
  list: { write: (value) => [value].flat().join(", "), read: (typed) => typed.split(/[\s,]+/).filter(Boolean) },
  json: {
    write: (value) => JSON.stringify(value).replace(/^\{\}$/, ""),
    read: (typed) => (typed ? (parseJson(typed) ?? typed) : {}),
  },
} satisfies Record<string, Codec>;

import { stripVTControlCharacters } from "node:util";
import { prefixOf, withoutControls } from "../markdown/characters.ts";

export const MAX_OUTPUT = 6000;
const CUT = "[…]";

/** A program's output as a terminal would show it, without its colours. */
export function cleanOutput(text: string): string {
  return withoutControls(stripVTControlCharacters(text));
}

/** Test runners and compilers put their verdict last. */
export function endOfOutput(text: string, length: number): string {
  return text.length <= length ? text : `${CUT}${text.slice(prefixOf(text, text.length - length).length)}`;
}

/** The end of a long output, after the lines around `expected` if those came earlier. Redact it first. */
export function capOutput(text: string, expected = ""): string {
  if (text.length <= MAX_OUTPUT) return text.trimEnd();
  const tail = (length: number) => endOfOutput(text, length).trimEnd();
  const at = expected === "" ? -1 : text.indexOf(expected);
  if (at < 0 || at >= text.length - MAX_OUTPUT) return tail(MAX_OUTPUT);
  const start = prefixOf(text, Math.max(0, at - MAX_OUTPUT / 6)).length;
  return `${start > 0 ? CUT : ""}${prefixOf(text.slice(start), MAX_OUTPUT / 2)}\n${tail(MAX_OUTPUT / 2)}`;
}

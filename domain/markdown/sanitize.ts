import type { Root } from "mdast";
import { visit } from "unist-util-visit";
import { withoutControls } from "./characters.ts";
import { fenceOf, isSuggestion, MAX_PARSE_COST, parseCost, parseMarkdown, rangeOf } from "./parse.ts";
import { isMention, ZERO_WIDTH_SPACE } from "./text.ts";

interface Edit {
  start: number;
  end: number;
  text: string;
}

const [PROSE, ADDRESS, CODE_SPAN, CODE_BLOCK] = [0, 1, 2, 3];
const MAX_ROUNDS = 4;
const MAX_COST_OF_ROUNDS = 2 * MAX_PARSE_COST;
/** Parsed after the text. If it lands in a code block, the text left a fence open. */
const PROBE = "\n\nx";

const HAZARD = /\\[\\!&]|\\?<(?=[a-z/!?])|!\[|@|&(?:#\d{1,8}|#x[\da-f]{1,8}|commat|lrm|rlm);/gi;
/** A command or an HTML block. Both start a line, and neither cares about a code span that began on an earlier one. */
const LINE_HAZARD = /^[ \t>*+\-\d.)]*(?=\/[a-z]|<(?!https?:)[a-z/!?])/gim;

/**
 * Edits the source in place, so that harmless text keeps its exact form. An edit can change how its neighbours parse,
 * so only a text that needs no further edit is returned. Null when there is none within bounded work.
 */
export function sanitize(source: string): string | null {
  if (isHarmless(source)) return source;
  let text = source;
  let room = MAX_COST_OF_ROUNDS;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    room -= parseCost(text + PROBE);
    const tree = room >= 0 && parseMarkdown(text + PROBE);
    if (!tree) return null;
    const zones = new Uint8Array(text.length);
    const edits = [...structureEdits(tree, text, zones), ...textEdits(text, zones)];
    if (edits.length === 0) return text;
    text = applyEdits(text, edits);
  }
  return null;
}

/** Whether the text has no character that could need an edit, so that it need not be parsed. */
export function isHarmless(text: string): boolean {
  return !/[<[@&]|```|~~~/.test(text) && text.search(LINE_HAZARD) < 0;
}

/** Also marks in `zones` where code and link addresses lie. */
function structureEdits(tree: Root, text: string, zones: Uint8Array): Edit[] {
  const edits: Edit[] = [];
  const referenced = new Set<string>();
  visit(tree, "linkReference", (node) => void referenced.add(node.identifier));
  visit(tree, (node) => {
    const [start, end] = rangeOf(node);
    if (node.type === "inlineCode") zones.fill(CODE_SPAN, start, end);
    if (node.type === "code") {
      zones.fill(CODE_BLOCK, start, end);
      const fence = fenceOf(node, text) ?? "";
      const lineEnd = text.indexOf("\n", start);
      if (isSuggestion(node))
        edits.push({ start: start + fence.length, end: lineEnd < 0 ? text.length : lineEnd, text: "text" });
      if (node === tree.children.at(-1)) edits.push(insert(text.length, `\n${fence}`));
    }
    if (node.type !== "link" && node.type !== "definition") return;
    // A definition that nothing uses is invisible, like a comment.
    const hidden = node.type === "definition" && !referenced.has(node.identifier);
    if (hidden || !isSafeAddress(node.url)) {
      if (text[start] === "[") edits.push(insert(start, "\\"));
      if (text[start] === "<") edits.push({ start, end: start + 1, text: "&lt;" });
    } else if (text[start] === "<") {
      zones.fill(CODE_SPAN, start, end);
    } else if (/^https?:/i.test(node.url)) {
      const label = node.type === "link" && text[start] === "[" ? node.children.at(-1) : undefined;
      zones.fill(ADDRESS, label ? rangeOf(label)[1] : start, end);
    }
  });
  return edits;
}

function textEdits(text: string, zones: Uint8Array): Edit[] {
  const edits: Edit[] = [];
  const lastTagEnd = text.lastIndexOf(">");
  for (const { 0: found, index: start } of text.matchAll(HAZARD)) {
    const zone = zones[start];
    if (zone !== PROSE && zone !== ADDRESS) continue;
    const end = start + found.length;
    const character = found.startsWith("&") ? decodeEntity(found) : found;
    if (found.endsWith("<")) {
      const inWord = /[a-z\d]/i.test(text[start - 1] ?? "");
      if (!inWord || start < lastTagEnd) edits.push({ start, end, text: "&lt;" });
    } else if (found === "![") {
      edits.push(insert(start + 1, "\\"));
    } else if (character === "@") {
      if (zone === PROSE && isMention(text, start, end)) edits.push(insert(end, ZERO_WIDTH_SPACE));
    } else if (withoutControls(character) !== character) {
      edits.push({ start, end: start + 1, text: "&amp;" });
    }
  }
  for (const { 0: prefix, index } of text.matchAll(LINE_HAZARD)) {
    const start = index + prefix.length;
    if (zones[start] === CODE_BLOCK) continue;
    edits.push(text[start] === "<" ? { start, end: start + 1, text: "&lt;" } : insert(start, ZERO_WIDTH_SPACE));
  }
  return edits;
}

function decodeEntity(entity: string): string {
  if (!entity.startsWith("&#")) return entity.toLowerCase() === "&commat;" ? "@" : "\u200E";
  const code = Number(`0${entity.slice(2, -1)}`);
  return code > 0x10ffff ? "\uFFFD" : String.fromCodePoint(code);
}

function isSafeAddress(url: string): boolean {
  const scheme = /^([^/?#:]*):/.exec(url)?.[1];
  return scheme === undefined || /^(?:https?|mailto)$/i.test(scheme);
}

function insert(at: number, text: string): Edit {
  return { start: at, end: at, text };
}

function applyEdits(text: string, edits: Edit[]): string {
  let result = "";
  let copied = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    if (edit.start < copied) continue;
    result += text.slice(copied, edit.start) + edit.text;
    copied = edit.end;
  }
  return result + text.slice(copied);
}

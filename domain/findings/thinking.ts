import { endOfString } from "../json.ts";

const NAME = String.raw`(?:\w+:)?(?:think|thinking|thought|reasoning)`;
const OPENING = String.raw`<${NAME}>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>|<\|channel\|?>(?:analysis|thought)`;
const CLOSING = String.raw`</${NAME}>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>|<channel\|>|<\|channel\|>final<\|message\|>`;
/** An opening tag in the middle of a sentence is only being talked about. */
const THINKING_TAG = new RegExp(`(?<opening>${OPENING})(?<=(?:^|[\\n.!?:>\\]])[ \\t]*\\k<opening>)|${CLOSING}`, "i");

/** About twice what any model writes in a turn. */
export const MAX_LENGTH_WITH_THINKING = 1_000_000;

/**
 * What a model said after it last stopped thinking, for servers that leave the thinking in the text. Some chat
 * templates supply the opening tag themselves, so a closing tag is enough. Thinking that never ends leaves nothing,
 * and so does a text with a thinking tag that is too long to scan.
 */
export function withoutThinking(text: string): string {
  if (!THINKING_TAG.test(text)) return text;
  if (text.length > MAX_LENGTH_WITH_THINKING) return "";
  const last = findUnquoted(text, THINKING_TAG).at(-1);
  if (!last) return text;
  return last.groups?.opening ? "" : text.slice(last.index + last[0].length).trimStart();
}

const JSON_STRING_START = String.raw`"(?<=[:,[{]\s*")`;
const CODE_SPAN = "(?<!`)`[^`\\n]+`(?!`)";
const QUOTED_TAG = String.raw`["'][<[][^\s"']{1,30}[>\]]["']`;

/** The matches that are not inside a JSON string, a code span or quotation marks. Case is ignored. */
export function findUnquoted(text: string, pattern: RegExp): RegExpExecArray[] {
  const token = new RegExp(`(?<found>${pattern.source})|${JSON_STRING_START}|${CODE_SPAN}|${QUOTED_TAG}`, "gi");
  const afterString = /\s*[,:}\]]/y;
  const matches: RegExpExecArray[] = [];
  for (let match = token.exec(text); match; match = token.exec(text)) {
    if (match.groups?.found) matches.push(match);
    if (match[0] !== '"') continue;
    const end = endOfString(text, match.index);
    afterString.lastIndex = end;
    if (afterString.test(text)) token.lastIndex = end;
  }
  return matches;
}

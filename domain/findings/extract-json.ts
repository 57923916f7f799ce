import { endOfString, isJson, type JsonObject, parseObject } from "../json.ts";
import { MAX_LENGTH_WITH_THINKING, withoutThinking } from "./thinking.ts";

type Extracted = { ok: true; value: JsonObject } | { ok: false; problem: string };

/** Neither form can occur inside a valid JSON string, which holds no raw line break. */
const JSON_FENCE = /(?:```|~~~)[ \t]*json[c5]?[ \t]*(?:\r?\n|$|(?=\{\s*"))/gi;
const CUT_OFF = "The answer's JSON is cut off or has an unclosed bracket or quote.";
const TOO_LONG = "The answer is too long to be read. Report less, in fewer words.";
const INVALID = "The answer is not valid JSON. Check its quotes and commas.";
const AMBIGUOUS = "The answer holds more than one list of findings.";

/** Strings, brackets, commas, colons and repaired characters. A finding has about 35. */
const MAX_TOKENS = 200_000;
/** Parsing is the quickest way to see that a long string needs no repair. */
const MIN_CHECKED_LENGTH = 1000;

/** The tokens that the rest of a message may have. */
interface TokenBudget {
  tokens: number;
}

/**
 * Finds the JSON that holds `list` in an agent's message. Neither a draft in its thinking nor an earlier fence ever
 * stands in for a broken last one.
 */
export function extractJson(message: string, list = "findings"): Extracted {
  const text = withoutThinking(message);
  if (text === "" && message.length > MAX_LENGTH_WITH_THINKING) return { ok: false, problem: TOO_LONG };
  const budget = { tokens: MAX_TOKENS };
  let start = -1;
  for (const match of text.matchAll(JSON_FENCE)) start = match.index + match[0].length;
  const found = start < 0 ? fromProse(text, list, budget) : fromFence(text.slice(start).trimStart(), list, budget);
  return budget.tokens < 0 ? { ok: false, problem: TOO_LONG } : found;
}

function fromFence(text: string, list: string, budget: TokenBudget): Extracted {
  if (text === "") return { ok: false, problem: CUT_OFF };
  if (!text.startsWith("{")) return { ok: false, problem: "The last json fence does not hold a JSON object." };
  const object = scanObject(text, 0, list, budget);
  if (!object.closed) return { ok: false, problem: CUT_OFF };
  const rest = text.slice(object.end).trimStart();
  if (!/^(?:$|`|~~~)/.test(rest)) return { ok: false, problem: "The last json fence has text after its object." };
  if (/"findings"\s*:\s*\[\s*\{\s*"/.test(rest)) return { ok: false, problem: AMBIGUOUS };
  return parse(object);
}

function fromProse(text: string, list: string, budget: TokenBudget): Extracted {
  const opening = /\{\s*"/g;
  let answer: ScannedObject | null = null;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const object = scanObject(text, match.index, list, budget);
    opening.lastIndex = object.end;
    if (!object.closed && (answer || object.listKeys > 0 || object.end >= text.length)) {
      return { ok: false, problem: CUT_OFF };
    }
    if (object.listKeys === 0) continue;
    if (answer) return { ok: false, problem: AMBIGUOUS };
    answer = object;
  }
  return answer ? parse(answer) : { ok: false, problem: "The answer has no json fence with a list of findings." };
}

function parse(object: ScannedObject): Extracted {
  // JSON.parse keeps only the last of two equal keys.
  if (object.listKeys > 1) return { ok: false, problem: AMBIGUOUS };
  const value = parseObject(object.json);
  return value ? { ok: true, value } : { ok: false, problem: INVALID };
}

type ScannedObject = ReturnType<typeof scanObject>;

/**
 * Reads one object and repairs only mistakes that cannot lose a finding: trailing commas, and raw line breaks or stray
 * backslashes in strings. A general repair library would also close a cut-off list, or read `[...]` as an empty one.
 */
function scanObject(text: string, start: number, list: string, budget: TokenBudget) {
  const token = /["{}[\]`:]|,(?=\s*([}\]])|)/g;
  token.lastIndex = start;
  const parts: string[] = [];
  let copied = start;
  let depth = 0;
  let listKeys = 0;
  let lastString = "";
  for (let match = token.exec(text); match && --budget.tokens >= 0; match = token.exec(text)) {
    const [mark, closer] = match;
    if (mark === "," && !closer) continue;
    if (mark === "`") return { json: "", end: token.lastIndex, closed: false, listKeys };
    if (mark === '"') token.lastIndex = endOfString(text, match.index);
    if (mark === '"' || mark === ",") {
      const written = text.slice(match.index, token.lastIndex);
      lastString = mark === "," ? "" : repairString(written, budget);
      if (lastString === written) continue;
      parts.push(text.slice(copied, match.index), lastString);
      copied = token.lastIndex;
    } else if (mark === ":") {
      if (depth === 1 && lastString === `"${list}"`) listKeys++;
    } else if (mark === "{" || mark === "[") {
      depth++;
    } else if (--depth === 0) {
      const json = parts.join("") + text.slice(copied, token.lastIndex);
      return { json, end: token.lastIndex, closed: true, listKeys };
    }
  }
  return { json: "", end: text.length, closed: false, listKeys };
}

function repairString(literal: string, budget: TokenBudget): string {
  if (literal.length >= MIN_CHECKED_LENGTH && isJson(literal)) return literal;
  budget.tokens -= literal.split(/[\\\p{Cc}]/u, MAX_TOKENS + 2).length - 1;
  if (budget.tokens < 0) return literal;
  return literal.replace(/(\\["\\/bfnrt]|\\u[\da-fA-F]{4})|\\'|[\\\p{Cc}]/gu, (found, valid?: string) => {
    if (valid) return valid;
    return found === "\\'" ? "'" : JSON.stringify(found).slice(1, -1);
  });
}

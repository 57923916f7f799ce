import { CST, type Document, isMap, isNode, isScalar, Lexer, parseDocument } from "yaml";
import { MAX_DEPTH, plainValues, TOO_DEEP, YamlError } from "./yaml-values.ts";

/** The keys and list indexes that lead to a value. */
export type KeyPath = (string | number)[];

export type Yaml =
  | {
      value: unknown;
      lineOf(
        path: KeyPath,
      ): number /** Also true of a top-level key with nothing after it, which `value` leaves out. */;
      has(key: string): boolean;
    }
  | { error: string; line: number };

/** Spaces do not count, and backslashes do. A line such as `key: value` has four. */
const MAX_TOKENS = 20_000;
const TOO_LONG = `the file has over ${MAX_TOKENS.toLocaleString("en-US")} keys, values, marks and line breaks. Shorten it`;
/** The parser reads these one by one. A glob that lacks its quotes is given them, so it counts too. */
const MAX_QUOTED_CHARACTERS = 250_000;
const TOO_MUCH_QUOTED = `the file has over ${MAX_QUOTED_CHARACTERS.toLocaleString("en-US")} characters in double quotes or in globs. Shorten it, or write long texts as blocks, after a |`;
const ERROR_MESSAGES: Record<string, string> = {
  MULTIPLE_DOCS: "a second document starts here",
  RESOURCE_EXHAUSTION: TOO_DEEP,
};
const LEXER_MARKS = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];
const REST_OF_LINE = /.*?(?=[ \t]#|$)/my;
const REST_OF_ITEM = /(?:\{[^{}\n]*\}|\[[^[\]\n]*\]|[^,\]}\n#])*/y;
/** In double quotes, the backslashes of `"src\new\*.cs"` would be escapes. */
const WINDOWS_GLOB = /^"(?=!|.*\*)(?=.*[^\\]\\(?!\\|u[\da-fA-F]{4}))[^\s/]*"$/;

/** Parses YAML, and forgives the usual mistakes of typing and pasting. */
export function readYaml(given: string): Yaml {
  let text = withoutPasteDamage(given);
  const lineAt = (offset: number) => text.slice(0, offset).split("\n").length;
  try {
    text = withGlobsQuoted(text);
    // The library's own check of keys compares each with every other.
    const document = parseDocument(text, { merge: true, prettyErrors: false, uniqueKeys: false });
    const [error] = document.errors;
    if (error) {
      throw new YamlError(ERROR_MESSAGES[error.code] ?? error.message.replace(/\.$/, ""), error.pos[0]);
    }
    return {
      value: plainValues(document),
      lineOf: (path) => lineAt(offsetOf(document, path)),
      has: (key) => isMap(document.contents) && document.has(key),
    };
  } catch (error) {
    if (error instanceof YamlError) return { error: error.message, line: lineAt(error.offset) };
    throw error;
  }
}

/** Undoes what copying from a web page adds, and keeps every line's number. */
function withoutPasteDamage(text: string): string {
  return (
    text
      .replace(/\r\n?/g, "\n")
      .replaceAll("\u00a0", " ")
      .replace(/^```\w*(\n.*\n)```\s*$/s, "$1")
      // A closing `---` would start a second, empty document.
      .replace(/\n---\s*$/, "\n")
  );
}

/**
 * Adds the quotes without which YAML takes `!dist/**` for a tag and `*.md` for an alias.
 * It also refuses a file that would be slow to parse, which the lexer can tell cheaply.
 */
function withGlobsQuoted(text: string): string {
  const anchors = new Set<string>();
  let [quoted, copied, end, flowDepth, previous] = ["", 0, 0, 0, ""];
  let [tokens, nestedOnLine, inQuotes] = [0, 0, 0];
  const countQuoted = (start: number, source: string) => {
    inQuotes += source.length;
    if (inQuotes > MAX_QUOTED_CHARACTERS) throw new YamlError(TOO_MUCH_QUOTED, start);
  };
  const quote = (start: number, source: string, value: string) => {
    countQuoted(start, source);
    quoted += text.slice(copied, start) + JSON.stringify(value);
    copied = start + source.length;
  };
  for (const token of new Lexer().lex(text)) {
    const type = previous === CST.SCALAR ? "scalar" : CST.tokenType(token);
    const start = end;
    previous = token;
    if (!LEXER_MARKS.includes(token)) end += token.length;
    if (type !== "space" && end > start)
      tokens += type === "newline" ? 1 : token.split(/[\n\\]/, MAX_TOKENS + 1).length;
    if (tokens > MAX_TOKENS) throw new YamlError(TOO_LONG, start);
    if (type === "newline") nestedOnLine = 0;
    else if (type === "seq-item-ind" || type === "explicit-key-ind" || (type === "map-value-ind" && flowDepth === 0))
      nestedOnLine++;
    if (Math.max(flowDepth, nestedOnLine) > MAX_DEPTH) throw new YamlError(TOO_DEEP, start);
    if (start < copied) continue;
    if (type === "anchor") anchors.add(token.slice(1));
    else if (type === "flow-seq-start" || type === "flow-map-start") flowDepth++;
    else if (type === "flow-seq-end" || type === "flow-map-end") flowDepth = Math.max(0, flowDepth - 1);
    else if (type === "double-quoted-scalar" && token.length < 400 && WINDOWS_GLOB.test(token))
      quote(start, token, token.slice(1, -1));
    else if (type === "double-quoted-scalar") countQuoted(start, token);
    else if ((type === "tag" && !/^!![a-z]+$/.test(token)) || (type === "alias" && !anchors.has(token.slice(1)))) {
      const rest = flowDepth > 0 ? REST_OF_ITEM : REST_OF_LINE;
      rest.lastIndex = start;
      const source = (rest.exec(text)?.[0] ?? token).trimEnd();
      quote(start, source, source);
    }
  }
  return quoted + text.slice(copied);
}

/** Where the key stands, or its nearest parent if it is missing. */
function offsetOf(document: Document, path: KeyPath): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}

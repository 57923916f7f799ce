import { prefixOf, shorten, storable } from "../markdown/characters.ts";
import { parseBlocks, rangeOf } from "../markdown/parse.ts";

/** What a person asked for on the forge. Findings are named by their ids. */
export type Command =
  | { name: "review"; full: boolean }
  | { name: "fix"; findings: string[]; inNewPull: boolean }
  | { name: "dismiss"; finding: string | null; reason: string }
  | { name: "override"; reason: string }
  | { name: "generate tests" | "pause" | "resume" | "resolve" | "status" | "help" }
  /** A mention that is no command. `isAddressed` when a line starts with it. */
  | { name: "question"; text: string; isAddressed: boolean }
  /** Not typed: a person resolved one of our threads. */
  | { name: "thread resolved" };

const MAX_CHARACTERS = 20_000;
const MAX_LINES_IF_UNPARSABLE = 20;
const MAX_REASON = 2000;
const WITHOUT_ARGUMENTS = ["generate tests", "pause", "resume", "resolve", "status", "help"] as const;

/** The first command in a comment. It starts a line, outside code, quotes, lists and HTML. Null without a mention. */
export function parseCommand(body: string, logins: string[]): Command | null {
  const text = prefixOf(storable(body), MAX_CHARACTERS);
  const mention = mentionOf(logins);
  const anywhere = new RegExp(`(?<![\\w/.-])${mention}`, "i");
  if (!anywhere.test(text)) return null;
  const lines = proseLines(text);
  const opening = new RegExp(`^${mention}[\\s,:]*`, "i");
  const addressed = lines.filter((line) => opening.test(line)).map((line) => line.replace(opening, ""));
  const command = addressed.map(commandOf).find(Boolean);
  if (command) return command;
  const isMentioned = lines.some((line) => anywhere.test(line.replace(/`[^`]*`/g, "")));
  return isMentioned ? { name: "question", text, isAddressed: addressed.length > 0 } : null;
}

/** People write a GitHub App's login without its "[bot]". */
function mentionOf(logins: string[]): string {
  const names = logins.map((login) => login.replace(/\[bot\]$/, "").replace(/[^\w]/g, "\\$&"));
  return `@(?:${names.join("|")})(?:\\[bot\\])?(?![\\w/@-]|\\.\\w)`;
}

/** Of a comment that is too complex to parse as Markdown, such as a pasted log, only the start is read. */
function proseLines(text: string): string[] {
  const tree = parseBlocks(text) ?? parseBlocks(text.split("\n", MAX_LINES_IF_UNPARSABLE).join("\n"));
  return (tree?.children ?? [])
    .filter(({ type }) => type === "paragraph")
    .flatMap((paragraph) => text.slice(...rangeOf(paragraph)).split(/\r?\n/))
    .map((line) => line.trim());
}

/** Only a reason is free text, so that "fix is the wrong word" starts nothing. */
function commandOf(line: string): Command | null {
  const spaced = shorten(line.replace(/\s+/g, " "), MAX_REASON);
  const dismissal = /^dismiss(?: (F\d{1,9})\b)?(?:[:,]? (.*))?$/i.exec(spaced);
  if (dismissal) return { name: "dismiss", finding: dismissal[1]?.toUpperCase() ?? null, reason: dismissal[2] ?? "" };
  const override = /^override(?::? (.*))?$/i.exec(spaced);
  if (override) return { name: "override", reason: override[1] ?? "" };

  const words = spaced.toLowerCase().replace(/^please |(?:,? please)?[.!]?$/g, "");
  if (words === "review" || words === "full review") return { name: "review", full: words !== "review" };
  const fix = /^fix((?:(?:,| and)? f\d{1,9})*)( in a new (?:pr|mr|pull request|merge request))?$/.exec(words);
  if (fix)
    return { name: "fix", findings: [...new Set(fix[1]?.toUpperCase().match(/F\d+/g))], inNewPull: Boolean(fix[2]) };
  const name = WITHOUT_ARGUMENTS.find((each) => each === words);
  return name ? { name } : null;
}

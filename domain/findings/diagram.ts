const NAME = "[A-Za-z][A-Za-z0-9_]{0,39}";
/** No markup, entity, comment, directive or statement separator. */
const LABEL = "[\\p{L}\\p{N}(/'\"._\\[][\\p{L}\\p{N} ()/'\",._=+*?!\\[\\]{}:-]{0,159}";
const KEYWORD =
  /^(end|loop|opt|alt|else|par|and|rect|critical|option|break|box|note|over|left|right|title|links?|properties|details|participant|actor|create|destroy|(de)?activate|autonumber|off|as|x|sequencediagram|acctitle|accdescr|par_over)$/i;

const line = (source: string) => new RegExp(`^${source}$`, "u");
const PARTICIPANT = line(`(?:participant|actor) (${NAME})(?: as ${LABEL})?`);
const MESSAGE = line(`(${NAME}) ?(?:--?>>|--?>) ?(${NAME}) ?: ?${LABEL}`);
const NOTE = line(`[Nn]ote (?:(?:left|right) of (${NAME})|over (${NAME})(?:, ?(${NAME}))?) ?: ?${LABEL}`);
const OPENING = line(`(loop|opt|alt|par) ${LABEL}`);
const BRANCH = line(`(else|and)(?: ${LABEL})?`);
const BRANCHES_IN: Record<string, string> = { else: "alt", and: "par" };
const MAX_LINES = 60;

/** A Mermaid sequence diagram, if it keeps to a part of the language that always parses and can do nothing but draw. */
export function readDiagram(text: string): string | null {
  const source = text.trim().replace(/^```(mermaid)?|```$/g, "");
  // Activation bars must pair up to be drawn, and add little, so they are dropped.
  const [first, ...lines] = source
    .split("\n")
    .map((row) => row.trim().replace(/^(\w+ ?--?>>?) ?[+-]/, "$1"))
    .filter((row) => row !== "" && !/^((de)?activate \w+|autonumber)$/.test(row));
  if (first !== "sequenceDiagram" || lines.length > MAX_LINES || !lines.some((row) => MESSAGE.test(row))) return null;
  const blocks: string[] = [];
  for (const row of lines) {
    const names = (PARTICIPANT.exec(row) ?? MESSAGE.exec(row) ?? NOTE.exec(row))?.slice(1);
    const [, opening] = OPENING.exec(row) ?? [];
    const [, branch = ""] = BRANCH.exec(row) ?? [];
    if (names) {
      if (names.some((name) => name && KEYWORD.test(name))) return null;
    } else if (opening) blocks.push(opening);
    else if (row === "end" ? !blocks.pop() : !branch || blocks.at(-1) !== BRANCHES_IN[branch]) return null;
  }
  return blocks.length === 0 ? [first, ...lines.map((row) => `  ${row}`)].join("\n") : null;
}

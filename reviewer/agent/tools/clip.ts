const MAX_LINE_LENGTH = 2000;
/** Kept free for the note that says what was cut. */
export const HINT_BYTES = 160;

/** The size of a value in a request's body. Two of the APIs send a tool's input as JSON inside a JSON string. */
export function wireBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value, (key, inner) => (key === "input" ? JSON.stringify(inner) : inner)));
}

/** Cuts by code points: providers refuse half of a surrogate pair. */
function cutLine(line: string, bytes: number): string {
  if (line.length <= MAX_LINE_LENGTH && wireBytes(line) <= bytes) return line;
  const characters = [...line.slice(0, MAX_LINE_LENGTH)].slice(0, -1);
  const shortened = () => `${characters.join("")}… [line cut; it has ${line.length} characters]`;
  while (characters.length > 0 && wireBytes(shortened()) > bytes)
    characters.length = Math.floor(characters.length * 0.8);
  return shortened();
}

/** The leading lines that fit in `bytes` of a request: at least one, with long ones cut. */
export function fittingLines(lines: Iterable<string>, bytes: number): string[] {
  const kept: string[] = [];
  let free = bytes;
  for (const whole of lines) {
    const line = cutLine(whole, bytes);
    free -= wireBytes(line);
    if (free < 0 && kept.length > 0) break;
    kept.push(line);
  }
  return kept;
}

export function keepStart(text: string, bytes: number, hint: string): string {
  const lines = text.trimEnd().split("\n");
  const kept = fittingLines(lines, bytes - HINT_BYTES);
  if (kept.length < lines.length) kept.push(`[${`Output cut after ${kept.length} lines. ${hint}`.trim()}]`);
  return kept.join("\n");
}

/** Keeps the end too, where test runners and compilers put their verdict. */
export function keepEnds(text: string, bytes: number, hint: string): string {
  const lines = text.trimEnd().split("\n");
  const half = (bytes - HINT_BYTES) / 2;
  const start = fittingLines(lines, half);
  const end = fittingLines(lines.slice(start.length).reverse(), half).reverse();
  const gap = start.length + end.length < lines.length ? [`[Output cut here. ${hint}]`] : [];
  return [...start, ...gap, ...end].join("\n");
}

import { storable } from "../markdown/characters.ts";
import type { Evidence } from "./types.ts";

/** How a person runs a proof in their own checkout. */
export interface ByHand {
  /** For bash, zsh or any POSIX shell. */
  script: string;
  /** The commands to run before it. */
  preparation: string[];
  warning: string;
}

const WARNING = "A model wrote this proof, and in your checkout it runs outside the jail. Read it before you run it.";

/** Characters that a page, a clipboard or a terminal may hide, change or act on. */
const HIDDEN = /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/u;

/** Takes a file that is already the same, so that the script can run again after a fix. */
const ADD_FILE = [
  "add_file() {",
  '  if [ ! -e "$1" ]; then mkdir -p "$(dirname "$1")"; cat > "$1"',
  '  elif ! cmp -s - "$1"; then echo "Not overwriting $1" >&2; exit 2; fi',
  "}",
];

/** Null for a proof that is unfit to run. */
export function byHand({ files, command, preparation = [], isUnfitToRun }: Evidence): ByHand | null {
  if (isUnfitToRun) return null;
  const writes = Object.entries(files).flatMap(([path, text]) => writeFile(path, text));
  const steps = [
    "set -eC",
    'cd "./$(git rev-parse --show-cdup)"',
    ...(writes.length > 0 ? [...ADD_FILE, ...writes] : []),
    `bash -c -- ${shellWord(command)}`,
  ];
  // The subshell keeps `set` and `cd` from the person's own shell, and keeps a script that was cut short from running.
  return { script: ["(", ...steps.map((line) => `  ${line}`), ")"].join("\n"), preparation, warning: WARNING };
}

/** Each line is quoted by itself, so indenting the script changes no file. To `printf`, `\c` means no line break. */
function writeFile(path: string, text: string): string[] {
  const lines = text.replace(/\n$/, "").split("\n").map(escapeForPrintf);
  if (!text.endsWith("\n")) lines.push(`${lines.pop()}\\c`);
  return ["printf '%b\\n' \\", ...lines.map((line) => `  ${quote(line)} \\`), `  | add_file ${shellWord(`./${path}`)}`];
}

/** One word, on one line. */
function shellWord(text: string): string {
  if (!HIDDEN.test(text)) return quote(text);
  // Inside double quotes, an interactive bash may expand "!" from its history.
  return `"$(printf '%b' ${quote(escapeForPrintf(text).replaceAll("!", octal))})"`;
}

function quote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

function escapeForPrintf(text: string): string {
  const named: Record<string, string> = { "\t": "\\t", "\n": "\\n", "\r": "\\r" };
  return storable(text)
    .replaceAll("\\", "\\\\")
    .replace(new RegExp(HIDDEN, "gu"), (character) => named[character] ?? octal(character));
}

function octal(character: string): string {
  return [...new TextEncoder().encode(character)].map((byte) => `\\0${byte.toString(8).padStart(3, "0")}`).join("");
}

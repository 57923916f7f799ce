import { parseHunks } from "./parse-hunks.ts";
import type { FileDiff } from "./types.ts";

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };
const MODE_NOTES: Record<string, string> = { 100755: "executable", 120000: "a symbolic link", 160000: "a submodule" };

/** Git quotes an unusual name, and writes each byte that is not ASCII in octal. */
function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  const bytes = name
    .slice(1, -1)
    .replace(/\\(\d{3}|.)/g, (_, code) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
}

function fileIn(section: string): FileDiff {
  const names = section.slice("diff --git ".length, section.indexOf("\n"));
  const header = (key: string) => new RegExp(`\n${key} (\\d+)\n`).exec(section)?.[1];
  const [added, deleted, newMode] = [header("new file mode"), header("deleted file mode"), header("new mode")];
  const { hunks, notes } = parseHunks(section);
  if (added && MODE_NOTES[added]) notes.push(MODE_NOTES[added]);
  if (newMode) notes.push(`mode ${header("old mode")} became ${newMode}`);
  if (section.includes("\nGIT binary patch\n")) notes.push("binary, so its content cannot be shown");
  const path = unquoted(names.slice(0, (names.length - 1) / 2)).slice("a/".length);
  return { path, oldPath: null, status: added ? "added" : deleted ? "deleted" : "modified", hunks, notes };
}

/** Reads a fix's patch. Git made it without looking for renames, so each header holds one name twice. */
export function parsePatch(patch: string): FileDiff[] {
  return patch.split(/(?<=\n)(?=diff --git )/).map(fileIn);
}

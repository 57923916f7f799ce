import type { InlineComment } from "../hosted.ts";

const HUNK_HEADER = /\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g;
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

/** Reads the name on a `---` or `+++` line, which git quotes as C would when it has to. */
function nameAfter(sign: string, header: string[]): string | undefined {
  const written = header
    .find((line) => line.startsWith(sign))
    ?.slice(sign.length)
    .replace(/\t$/, "");
  if (written === undefined || written === "/dev/null") return undefined;
  if (!written.startsWith('"')) return written.slice("a/".length);
  const bytes = Buffer.from(written.slice('"a/'.length, -1))
    .toString("latin1")
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, "latin1").toString();
}

/** Gitea saves a comment on any line of any path, but shows its code only inside a hunk of its own diff. */
export function anchorsIn(diff: string): (comment: InlineComment) => boolean {
  const patches = new Map<string | undefined, string>();
  for (const patch of diff.split("\ndiff --git ")) {
    const header = patch.slice(0, patch.indexOf("\n@@ ")).split("\n");
    patches.set(nameAfter("+++ ", header) ?? nameAfter("--- ", header), patch);
  }
  return ({ path, side, line }) =>
    [...(patches.get(path) ?? "").matchAll(HUNK_HEADER)].some((hunk) => {
      const [start, count = "1"] = side === "LEFT" ? hunk.slice(1, 3) : hunk.slice(3, 5);
      return line >= Number(start) && line < Number(start) + Number(count);
    });
}

import { headerPath } from "../../../domain/diff/paths.ts";
import type { InlineComment } from "../types.ts";
import { isWithinHunk } from "../within-hunk.ts";

/** Reads the name on a `---` or `+++` line. */
function nameAfter(sign: string, header: string[]): string | undefined {
  const written = header
    .find((line) => line.startsWith(sign))
    ?.slice(sign.length)
    .replace(/\t$/, "");
  return written === undefined || written === "/dev/null" ? undefined : headerPath(written);
}

/** Gitea saves a comment on any line of any path, but shows its code only inside a hunk of its own diff. */
export function anchorsIn(diff: string): (comment: InlineComment) => boolean {
  const patches = new Map<string | undefined, string>();
  for (const patch of diff.split("\ndiff --git ")) {
    const header = patch.slice(0, patch.indexOf("\n@@ ")).split("\n");
    patches.set(nameAfter("+++ ", header) ?? nameAfter("--- ", header), patch);
  }
  return ({ path, side, line }) => isWithinHunk(patches.get(path) ?? "", side, line, line);
}

import { headerPath } from "../diff/paths.ts";
import { shorten, showControls } from "../markdown/characters.ts";
import { formatBytes } from "../wording.ts";

/** What a fix may add to a repository's files, uncompressed. */
export const MAX_FIX_BYTES = 16 * 1024 * 1024;
const MAX_NAMED_FILES = 5;
const HEADER = "diff --git ";
const BINARY = "\nGIT binary patch\n";

/** By how much a file grows. */
export interface FileSize {
  path: string;
  bytes: number;
}

/** Why a fix that adds this much is refused, or null. A file that shrinks makes no room for another. */
export function oversizeMessage(files: FileSize[]): string | null {
  const grown = files.filter(({ bytes }) => bytes > 0);
  const total = grown.reduce((sum, { bytes }) => sum + bytes, 0);
  if (total <= MAX_FIX_BYTES) return null;
  const largest = grown
    .sort((a, b) => b.bytes - a.bytes)
    .slice(0, MAX_NAMED_FILES)
    .map(({ path, bytes }) => `${showControls(JSON.stringify(shorten(path, 200)))} (${formatBytes(bytes)})`);
  return [
    `The patch was refused because it adds ${formatBytes(total)}, and a fix may add ${formatBytes(MAX_FIX_BYTES)}.`,
    `The largest: ${largest.join(", ")}.`,
    "Ask again and tell the agent to remove what it does not need, or list such files in .gitignore.",
  ].join(" ");
}

/** The declared sizes of a patch's binary files. Content lines carry a prefix, so none can pose as a header. */
export function binarySizesIn(patch: Buffer): FileSize[] {
  const sizes: FileSize[] = [];
  let searched = 0;
  for (let at = patch.indexOf(BINARY); at !== -1; at = patch.indexOf(BINARY, searched)) {
    const before = patch.subarray(searched, at + 1);
    const start = before.lastIndexOf(`\n${HEADER}`) + 1;
    const header = before.toString("utf8", start, before.indexOf("\n", start));
    searched = at + BINARY.length;
    const bytes = Number(/^\w+ (\d+)/.exec(patch.toString("latin1", searched, searched + 32))?.[1] ?? 0);
    sizes.push({ path: headerPath(header), bytes });
  }
  return sizes;
}

/** A patch with no content that only declares these sizes, which a jail sends in place of one that is too large. */
export function sizesAsPatch(files: FileSize[]): Buffer {
  const section = ({ path, bytes }: FileSize) => {
    const escaped = path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n");
    return `${HEADER}"a/${escaped}" "b/${escaped}"${BINARY}literal ${bytes}\n`;
  };
  return Buffer.from(files.map(section).join(""));
}

import type { DiffLine } from "../../domain/diff/lines.ts";
import { lineOn } from "../../domain/findings/anchor.ts";
import type { CommentEvent } from "../../domain/forge-events.ts";
import { fitMarkdown } from "../../domain/markdown/fit.ts";
import type { InlineComment } from "./types.ts";

const MARKER = /\n\n<!-- assay:([\w.%]*) -->\s*$/;
const MAX_LISTED_COMMENTS = 500;

/** Keeps a key from ending the comment, or from reading as a mention or a reference. */
function encode(key: string): string {
  const escaped = (character: string) => `%${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return key.replace(/[^\w.]/g, escaped);
}

/** Ends the body with a hidden marker, by which our comment is found again. */
export function withMarker(body: string, key: string): string {
  const marker = `<!-- assay:${encode(key)} -->`;
  return body.trim() === "" ? marker : `${body.trimEnd()}\n\n${marker}`;
}

/** Trust it only for a comment by our own account. A look-alike before the very end does not count. */
export function keyOf(body: string): string | null {
  // Forges trim bodies, and editing one in a browser changes its line ends.
  const encoded = MARKER.exec(`\n\n${body.replaceAll("\r\n", "\n")}`)?.[1];
  return encoded?.replace(/%([\da-f]{4})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16))) ?? null;
}

/** What `listComments` returns: the latest that say anything, oldest first, without our markers. */
export function latestComments(comments: CommentEvent[]): CommentEvent[] {
  const unmarked = (body: string) => (keyOf(body) === null ? body : body.slice(0, body.lastIndexOf("<!--")).trimEnd());
  return comments
    .map((comment) => ({ ...comment, body: unmarked(comment.body) }))
    .filter(({ body }) => body.trim() !== "")
    .sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt))
    .slice(-MAX_LISTED_COMMENTS);
}

/** Where an inline comment goes. `excerpt` is its finding's. */
export function anchorOf(
  { path, side, line, startLine }: Pick<InlineComment, "path" | "side" | "line" | "startLine">,
  excerpt: DiffLine[],
  oldPath: string | null,
): Omit<InlineComment, "key" | "body" | "plainBody"> {
  const anchored = excerpt.find((each) => lineOn(side, each) === line);
  const contextOldLine = anchored?.kind === "context" ? anchored.oldLine : null;
  return { path, oldPath, side, line, startLine, contextOldLine };
}

/** `fitMarkdown` for a limit that the forge counts in bytes of UTF-8. */
export function fitBytes(markdown: string, maxBytes: number, restUrl: string | null): string {
  if (Buffer.byteLength(markdown) <= maxBytes) return markdown;
  let limit = new TextEncoder().encodeInto(markdown, new Uint8Array(maxBytes)).read;
  for (;;) {
    const fitted = fitMarkdown(markdown, limit, restUrl);
    // The notice may take more bytes than the text that made room for it.
    const excess = Buffer.byteLength(fitted) - maxBytes;
    if (excess <= 0) return fitted;
    limit -= excess;
  }
}

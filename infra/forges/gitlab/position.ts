import { createHash } from "node:crypto";
import { z } from "zod";
import { parseHunks } from "../../../domain/diff/parse-patch.ts";
import { ForgeError } from "../errors.ts";
import type { InlineComment } from "../types.ts";
import type { Project } from "./client.ts";
import { read } from "./shapes.ts";

const summary = z.object({
  id: z.int(),
  base_commit_sha: z.string().nullable(),
  start_commit_sha: z.string().nullable(),
  head_commit_sha: z.string().nullable(),
});
const version = summary.extend({
  diffs: z.array(z.object({ old_path: z.string(), new_path: z.string(), diff: z.string() })),
});
export type Version = z.infer<typeof version>;

/** GitLab counts both sides on every row: an added line has the number of the next old one, and the reverse. */
interface Row {
  type: "new" | "old" | null;
  old: number;
  new: number;
}

/** The newest version of the merge request's diff that ends at this commit. */
export async function findVersion({ client, id }: Project, number: number, sha: string): Promise<Version | null> {
  const versions = await read(z.array(summary), client.MergeRequests.allDiffVersions(id, number));
  if (versions.length === 0) throw new ForgeError("unavailable", `GitLab is still preparing !${number}. Try again.`);
  const found = versions.find((each) => each.head_commit_sha === sha);
  return found ? read(version, client.MergeRequests.showDiffVersion(id, number, found.id)) : null;
}

/** Null for a changed line that GitLab's diff lacks. An unchanged one may lie in a part that it has folded. */
export function positionOf(comment: InlineComment, version: Version) {
  const file = version.diffs.find(({ new_path }) => new_path === comment.path);
  const rows = rowsOf(file?.diff ?? "");
  const [side, otherSide] = comment.side === "LEFT" ? (["old", "new"] as const) : (["new", "old"] as const);
  const rowAt = (line: number | null) => rows.find((row) => row.type !== otherSide && row[side] === line);
  const [start, end] = [rowAt(comment.startLine), rowAt(comment.line)];
  // The diff of a large file comes empty.
  if (!end && rows.length > 0 && comment.contextOldLine === null) return null;
  return {
    position_type: "text",
    base_sha: version.base_commit_sha,
    start_sha: version.start_commit_sha,
    head_sha: version.head_commit_sha,
    old_path: file?.old_path ?? comment.oldPath ?? comment.path,
    new_path: comment.path,
    ...(end ? numbersOf(end) : ownNumbers(comment)),
    ...(start && end && { line_range: { start: boundOf(comment.path, start), end: boundOf(comment.path, end) } }),
  };
}

function rowsOf(diff: string): Row[] {
  return parseHunks(diff).hunks.flatMap(({ oldStart, newStart, lines }) => {
    const next = { old: oldStart, new: newStart };
    return lines.map((line): Row => {
      const type = line.startsWith("+") ? "new" : line.startsWith("-") ? "old" : null;
      return { type, old: type === "new" ? next.old : next.old++, new: type === "old" ? next.new : next.new++ };
    });
  });
}

function numbersOf(row: Row) {
  return { ...(row.type !== "new" && { old_line: row.old }), ...(row.type !== "old" && { new_line: row.new }) };
}

function ownNumbers({ side, line, contextOldLine }: InlineComment) {
  if (side === "LEFT") return { old_line: line };
  return { new_line: line, ...(contextOldLine !== null && { old_line: contextOldLine }) };
}

function boundOf(path: string, row: Row) {
  const line_code = `${createHash("sha1").update(path).digest("hex")}_${row.old}_${row.new}`;
  return { line_code, type: row.type ?? "old", ...numbersOf(row) };
}

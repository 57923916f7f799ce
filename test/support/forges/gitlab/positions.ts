import { createHash } from "node:crypto";
import type { BareRepository, HunkLine } from "../bare-repository.ts";
import { Refusal } from "./instance.ts";
import type { MergeRequest } from "./merge-request.ts";

/** Beyond this, GitLab lists a file without its diff. */
const MAX_PATCH_LENGTH = 200 * 1024;

export interface Version {
  id: number;
  base_commit_sha: string;
  start_commit_sha: string;
  head_commit_sha: string;
}

interface Lines {
  old_line?: number;
  new_line?: number;
}

export interface Position extends Lines {
  position_type: string;
  base_sha: string;
  start_sha: string;
  head_sha: string;
  old_path: string;
  new_path: string;
  line_range?: Record<"start" | "end", Lines & { line_code: string; type: string }>;
}

export function diffsOf(repository: BareRepository, { base_commit_sha: base, head_commit_sha: head }: Version) {
  const names = repository.git(["diff", "-M", "--name-status", "-z", base, head]).split("\0");
  const patches = repository.git(["diff", "-M", base, head]).split(/^diff --git .*\n/m);
  return patches.slice(1).map((patch) => {
    const [old_path, new_path = old_path] = names.splice(0, names[0].startsWith("R") ? 3 : 2).slice(1);
    const at = patch.search(/^@@ /m);
    return { old_path, new_path, diff: at < 0 || patch.length > MAX_PATCH_LENGTH ? "" : patch.slice(at) };
  });
}

/** Refuses a position unless its commits, paths and both numbers are exactly those of a line in one version's diff. */
export function checkPosition({ versions, project }: MergeRequest, position: Position): void {
  const refusal = new Refusal(
    400,
    `400 Bad request - Note {:line_code=>["can't be blank", "must be a valid line code"]}`,
  );
  const { base_sha, start_sha, head_sha, old_path, new_path, line_range } = position;
  const version = versions.find(
    (each) =>
      each.base_commit_sha === base_sha && each.start_commit_sha === start_sha && each.head_commit_sha === head_sha,
  );
  if (!version || position.position_type !== "text") throw refusal;
  const file = diffsOf(project.repository, version).find((each) => each.new_path === new_path);
  const rows = project.repository.hunks(base_sha, head_sha).get(new_path)?.flat() ?? [];
  const indexOf = (lines: Lines) =>
    rows.findIndex((row) => row.old === (lines.old_line ?? null) && row.new === (lines.new_line ?? null));
  if (file?.old_path !== old_path || indexOf(position) < 0) throw refusal;

  if (line_range && project.instance.refusesRanges)
    throw new Refusal(400, { position: ["must be a valid json schema"] });
  // GitLab stores a wrong range without complaint, and shows it wrongly.
  for (const bound of Object.values(line_range ?? {})) {
    const isRight = indexOf(bound) >= 0 && bound.line_code === lineCode(new_path, rows, indexOf(bound));
    if (!isRight) project.instance.violations.push(`A range has the wrong line code ${bound.line_code}`);
  }
}

function lineCode(path: string, rows: HunkLine[], index: number): string {
  const count = (side: "old" | "new") => {
    const before = rows.slice(0, index).findLast((row) => row[side] !== null);
    return rows[index][side] ?? (before ? before[side] + 1 : (rows.find((row) => row[side] !== null)?.[side] ?? 0));
  };
  return `${createHash("sha1").update(path).digest("hex")}_${count("old")}_${count("new")}`;
}

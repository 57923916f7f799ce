import type { Finding } from "./types.ts";

/** A finding as the command line and the API show it. */
export function findingJson(finding: Finding) {
  const { id, path, line, startLine, side, severity, title, body, suggestion, state, inline, commentId } = finding;
  return {
    id,
    path,
    line,
    start_line: startLine,
    side,
    severity,
    title,
    body,
    suggestion,
    state,
    inline,
    comment_id: commentId,
    verified: finding.verified ?? null,
  };
}

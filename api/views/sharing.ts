import { z } from "zod";
import { COMMENT_STATUSES } from "../../domain/task-comment.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import type { TaskComment } from "../../infra/db/schema/sharing.ts";
import { loginView, timeView } from "./common.ts";
import { isPending, pendingView } from "./people.ts";

export const shareView = z.object({
  user_id: z.uuid(),
  login: z.string(),
  kind: z.enum(["person", "agent"]),
  level: z.int().describe("1 read, 2 edit, 3 manage"),
  granted_by: loginView,
  pending: pendingView,
});

export function showShare(share: { user: User; level: number; grantedBy: string }): z.infer<typeof shareView> {
  const { user, level, grantedBy } = share;
  return {
    user_id: user.id,
    login: user.login,
    kind: user.kind,
    level,
    granted_by: { login: grantedBy },
    pending: isPending(user),
  };
}

export const taskCommentView = z.object({
  id: z.uuid(),
  path: z.string(),
  start_index: z.int(),
  end_index: z.int(),
  anchor_content: z.string(),
  start_line: z.int().nullable().describe("Set, with `end_line`, for a comment that was made on lines, on the page"),
  end_line: z.int().nullable(),
  body: z.string(),
  status: z.enum(COMMENT_STATUSES),
  created_by: loginView,
  created_at: timeView,
  updated_at: timeView,
});

export function showTaskComment(comment: TaskComment): z.infer<typeof taskCommentView> {
  return {
    id: comment.id,
    path: comment.path,
    start_index: comment.startIndex,
    end_index: comment.endIndex,
    anchor_content: comment.anchorContent,
    start_line: comment.startLine,
    end_line: comment.endLine,
    body: comment.body,
    status: comment.status,
    created_by: { login: comment.author },
    created_at: comment.createdAt.toISOString(),
    updated_at: comment.updatedAt.toISOString(),
  };
}

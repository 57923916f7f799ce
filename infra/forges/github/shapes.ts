import { z } from "zod";
import type { CommentEvent, ForgeAccount } from "../../../domain/forge-events.ts";
import { FULL_SHA } from "../../../domain/wording.ts";

/** Past 2^53 an id must come as a bigint or a string. A number that large has been rounded, and is refused. */
export const Id = z.union([z.int(), z.bigint(), z.string().regex(/^\d+$/)]).transform(String);

export const Sha = z.string().regex(FULL_SHA);

export const PullNumber = z.int32().positive();

export const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? "");

/** A deleted account is null, and GitHub shows it as "ghost". */
export const User = z
  .object({ login: z.string(), type: z.string().optional() })
  .nullable()
  .transform((user): ForgeAccount => ({ login: user?.login ?? "ghost", isBot: user?.type === "Bot" }));

export const Comment = z.object({
  id: Id,
  user: User,
  body: Text,
  html_url: z.string(),
  created_at: z.iso.datetime({ offset: true }),
  updated_at: z.string(),
  in_reply_to_id: Id.nullish(),
});
export type Comment = z.infer<typeof Comment>;

export const PageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });

export function commentEvent(forgeId: string, number: number, comment: Comment): CommentEvent {
  return {
    type: "comment",
    repository: { forgeId },
    number,
    commentId: comment.id,
    author: comment.user,
    body: comment.body,
    threadId: comment.in_reply_to_id ?? null,
    createdAt: new Date(comment.created_at).toISOString(),
    isUnedited: comment.updated_at === comment.created_at,
  };
}

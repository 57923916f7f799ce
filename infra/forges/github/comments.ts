import { z } from "zod";
import type { CommentEvent } from "../../../domain/forge-events.ts";
import { fitMarkdown } from "../../../domain/markdown/fit.ts";
import { keyOf, latestComments, withMarker } from "../comment-body.ts";
import { ensureOnce } from "../ensure-once.ts";
import type { OwnComment } from "../types.ts";
import { ownAmong, type Repo } from "./repo.ts";
import { discardPendingReviews, isPendingReviewConflict, reviewInProgress } from "./reviews.ts";
import { Comment, commentEvent, Review, reviewBodyEvents } from "./shapes.ts";

const ISSUES = "/repos/{owner}/{repo}/issues";
const PULLS = "/repos/{owner}/{repo}/pulls";
const Comments = z.array(Comment);

/** GitHub takes 65,536 characters, the marker included. */
export const MAX_BODY_LENGTH = 65_000;

const bodyOf = (text: string, key: string) => withMarker(fitMarkdown(text, MAX_BODY_LENGTH, null), key);

export async function ensureComment(repo: Repo, number: number, key: string, text: string): Promise<void> {
  const client = repo.client({ pull_requests: "write" });
  const body = bodyOf(text, key);
  const path = `${ISSUES}/{issue_number}/comments`;
  const kept = await ensureOnce<Comment>({
    find: async () => ownWithKey(repo, await client.list(`GET ${path}`, { issue_number: number }, Comments), key),
    create: () => client.send(`POST ${path}`, { issue_number: number, body }),
    remove: ({ id }) => client.send(`DELETE ${ISSUES}/comments/{comment_id}`, { comment_id: id }),
  });
  if (kept.body.trim() === body.trim()) return;
  await client.send(`PATCH ${ISSUES}/comments/{comment_id}`, { comment_id: kept.id, body });
}

/** A thread's id is that of its first comment. */
export async function ensureReply(repo: Repo, number: number, threadId: string, key: string, text: string) {
  const client = repo.client({ pull_requests: "write" });
  const path = `${PULLS}/{pull_number}/comments`;
  const reply = { pull_number: number, in_reply_to: BigInt(threadId), body: bodyOf(text, key) };
  await ensureOnce<Comment>({
    async find() {
      const comments = await client.list(`GET ${path}`, { pull_number: number }, Comments);
      return (await ownWithKey(repo, comments, key)).filter((comment) => comment.in_reply_to_id === threadId);
    },
    async create() {
      // The API's description closes the replies route to Apps, and this route needs the thread's commit and path.
      const Place = z.object({ commit_id: z.string(), path: z.string() });
      const place = await client.get(`GET ${PULLS}/comments/{comment_id}`, { comment_id: threadId }, Place);
      const post = () => client.send(`POST ${path}`, { ...place, ...reply });
      try {
        await post();
      } catch (error) {
        if (!isPendingReviewConflict(error)) throw error;
        // A reply is a review too, so a pending review blocks it. The next attempt to post that review creates it again.
        await discardPendingReviews(repo, number);
        await post().catch((again) => Promise.reject(isPendingReviewConflict(again) ? reviewInProgress() : again));
      }
    },
    remove: ({ id }) => client.send(`DELETE ${PULLS}/comments/{comment_id}`, { comment_id: id }),
  });
}

export async function listCommentsSince(repo: Repo, since: Date): Promise<CommentEvent[]> {
  const client = repo.client({ pull_requests: "read" });
  // GitHub keeps whole seconds, and its `since` also lets through old comments that were edited.
  const from = Math.floor(since.getTime() / 1000) * 1000;
  const filter = { since: new Date(from - 1000).toISOString().replace(".000", ""), sort: "created", direction: "asc" };
  const conversation = await client.list(`GET ${ISSUES}/comments`, filter, Comments);
  const inline = await client.list(`GET ${PULLS}/comments`, filter, Comments);
  return [...conversation, ...inline]
    .flatMap((comment) => {
      const number = /\/pull\/(\d+)#[^/]*$/.exec(comment.html_url)?.[1];
      const isNew = Date.parse(comment.created_at) >= from;
      return number && isNew ? [commentEvent(repo.repository.forgeId, Number(number), comment)] : [];
    })
    .sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
}

export async function listComments(repo: Repo, number: number): Promise<CommentEvent[]> {
  const client = repo.client({ pull_requests: "read" });
  const { forgeId } = repo.repository;
  const reviews = await client.list(`GET ${PULLS}/{pull_number}/reviews`, { pull_number: number }, z.array(Review));
  const conversation = await client.list(`GET ${ISSUES}/{issue_number}/comments`, { issue_number: number }, Comments);
  const inline = await client.list(`GET ${PULLS}/{pull_number}/comments`, { pull_number: number }, Comments);
  return latestComments([
    ...reviews.flatMap((review) => reviewBodyEvents(forgeId, number, review)),
    ...[...conversation, ...inline].map((comment) => commentEvent(forgeId, number, comment)),
  ]);
}

export async function listOwnComments(repo: Repo, number: number): Promise<OwnComment[]> {
  const client = repo.client({ pull_requests: "write" });
  const conversation = await client.list(`GET ${ISSUES}/{issue_number}/comments`, { issue_number: number }, Comments);
  const inline = await client.list(`GET ${PULLS}/{pull_number}/comments`, { pull_number: number }, Comments);
  return (await ownAmong(repo, [...conversation, ...inline])).flatMap(({ id, body, path, in_reply_to_id }) => {
    const key = keyOf(body);
    if (key === null || in_reply_to_id) return [];
    const edit = (text: string) =>
      client.send(`PATCH ${PULLS}/comments/{comment_id}`, { comment_id: id, body: bodyOf(text, key) });
    return { key, body, thread: path ? { id, edit } : null };
  });
}

async function ownWithKey(repo: Repo, comments: Comment[], key: string): Promise<Comment[]> {
  return (await ownAmong(repo, comments)).filter((comment) => keyOf(comment.body) === key);
}

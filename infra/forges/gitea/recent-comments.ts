import { z } from "zod";
import type { CommentEvent } from "../../../domain/forge-events.ts";
import type { ReviewRequest } from "../types.ts";
import type { Repo } from "./client.ts";
import { type CodeComment, isPending, listCodeComments, listReviews } from "./review-lists.ts";
import { Comment, Id, Time, User } from "./shapes.ts";

type Found = Omit<CommentEvent, "type" | "repository">;

const RepoComment = Comment.extend({ pull_request_url: z.string() });
const Issue = z.object({ number: z.int() });

export function describeComment({ id, user, body, created_at, updated_at }: z.infer<typeof Comment>) {
  const isUnedited = updated_at === created_at;
  return { commentId: id, author: user, body, createdAt: created_at, isUnedited, threadId: null };
}

/** Gitea stores times in whole seconds. */
function wholeSeconds(time: Date): string {
  return new Date(Math.floor(time.getTime() / 1000) * 1000).toISOString();
}

async function listTouchedPulls({ client, path }: Repo, since: string): Promise<number[]> {
  const touched = await client.list(`${path}/issues`, Issue.array(), { type: "pulls", state: "all", since });
  return touched.map(({ number }) => number);
}

/** Gitea has no thread ids: the comments on one line are a conversation. */
function threadOf(comment: CodeComment, earlier: CodeComment[], login: string): string | null {
  const onLine = earlier.filter(
    ({ path, position, original_position }) =>
      path === comment.path && position === comment.position && original_position === comment.original_position,
  );
  const first =
    onLine.find((other) => other.pull_request_review_id === comment.pull_request_review_id) ??
    onLine.findLast((other) => other.user.login === login) ??
    onLine[0];
  return first?.id ?? null;
}

async function inReviews(repo: Repo, number: number): Promise<Found[]> {
  const login = await repo.client.login();
  const reviews = (await listReviews(repo, number)).filter((review) => !isPending(review));
  const bodies = reviews.flatMap(({ id, user, body, submitted_at, updated_at }) => {
    if (!user || !body) return [];
    // `submitted_at` is when its draft was begun.
    const comment = describeComment({ id: `review-${id}`, user, body, created_at: submitted_at, updated_at });
    return { ...comment, number, createdAt: updated_at };
  });
  const inline = (await listCodeComments(repo, number, reviews)).map((comment, index, all) => {
    // A drafted comment is published only when its review is submitted.
    const submitted = reviews.find(({ id }) => id === comment.pull_request_review_id)?.updated_at ?? comment.created_at;
    const createdAt = new Date(Math.max(Date.parse(submitted), Date.parse(comment.created_at))).toISOString();
    return { ...describeComment(comment), number, createdAt, threadId: threadOf(comment, all.slice(0, index), login) };
  });
  return [...bodies, ...inline];
}

export async function listCommentsSince(repo: Repo, time: Date): Promise<CommentEvent[]> {
  const { client, path, forgeId } = repo;
  const since = wholeSeconds(time);
  const found: Found[] = [];
  for (const comment of await client.list(`${path}/issues/comments`, RepoComment.array(), { since })) {
    const number = /\/pulls\/(\d+)$/.exec(comment.pull_request_url)?.[1];
    if (number) found.push({ ...describeComment(comment), number: Number(number) });
  }
  for (const number of await listTouchedPulls(repo, since)) found.push(...(await inReviews(repo, number)));
  return found
    .filter(({ createdAt }) => createdAt >= since)
    .sort((a, b) => a.createdAt.localeCompare(b.createdAt))
    .map((comment) => ({ type: "comment", repository: { forgeId }, ...comment }));
}

const Entry = z.object({
  id: Id,
  type: z.string(),
  user: User.nullable(),
  assignee: User.nullable(),
  removed_assignee: z.boolean(),
  created_at: Time,
});

export async function listReviewRequestsSince(repo: Repo, time: Date): Promise<ReviewRequest[]> {
  const since = wholeSeconds(time);
  const requests: ReviewRequest[] = [];
  for (const number of await listTouchedPulls(repo, since)) {
    // Asked for no page, Gitea gives the whole timeline. Its pages are counted wrongly.
    const route = `${repo.path}/issues/${number}/timeline?${new URLSearchParams({ since })}`;
    for (const entry of (await repo.client.get(route, Entry.array().nullable())) ?? []) {
      const { id, type, user, assignee, removed_assignee, created_at } = entry;
      if (type !== "review_request" || removed_assignee || !user || !assignee) continue;
      requests.push({ id, number, sender: user, reviewers: [assignee.login], createdAt: new Date(created_at) });
    }
  }
  return requests;
}

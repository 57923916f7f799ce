import { keyOf } from "../comment-body.ts";
import type { OwnComment, Resolution } from "../types.ts";
import type { Repo } from "./client.ts";
import { editComment, ensureComment } from "./comments.ts";
import { isPending, listCodeComments, listReviews, ourReviews } from "./review-lists.ts";
import { ensureReplyOnLine } from "./reviews.ts";
import { Comment } from "./shapes.ts";
import { readThread, writeThread } from "./thread-text.ts";

/** Null unless we started the thread and it is still there. As an administrator we could edit anyone's. */
async function findOwnThread(repo: Repo, number: number, threadId: string) {
  const login = await repo.client.login();
  for (const review of (await ourReviews(repo, number)).reverse()) {
    const comment = (await listCodeComments(repo, number, [review])).find(({ id }) => id === threadId);
    const thread = comment?.user.login === login ? readThread(comment.body) : null;
    if (thread) return { ...thread, resolvedByPerson: Boolean(comment?.resolver) };
  }
  return null;
}

/** In our own thread the reply is added to our comment. If the thread is gone, it goes to the conversation. */
export async function ensureReply(
  repo: Repo,
  number: number,
  threadId: string,
  key: string,
  body: string,
): Promise<void> {
  const thread = await findOwnThread(repo, number, threadId);
  if (!thread) {
    const submitted = (await listReviews(repo, number)).filter((review) => !isPending(review));
    const first = (await listCodeComments(repo, number, submitted)).find(({ id }) => id === threadId);
    if (first) return ensureReplyOnLine(repo, number, first, key, body);
    return ensureComment(repo, number, `${threadId}.${key}`, body);
  }
  if (thread.replyKeys.includes(key)) return;
  const text = `${thread.text}\n\n---\n\n${body}`;
  await editComment(repo, threadId, writeThread({ ...thread, text, replyKeys: [...thread.replyKeys, key] }));
}

export async function isResolved(repo: Repo, number: number, threadId: string): Promise<boolean | null> {
  const thread = await findOwnThread(repo, number, threadId);
  return thread && (thread.resolved || thread.resolvedByPerson);
}

/** Gitea does not say when, and we cannot unfold a thread, so each person's resolving of it counts once. */
export async function listResolutions(repo: Repo, number: number): Promise<Resolution[]> {
  const comments = await listCodeComments(repo, number, await ourReviews(repo, number));
  return comments.flatMap(({ id, resolver: by }) => (by ? { id: `${id}-${by.login}`, threadId: id, by } : []));
}

export async function ensureResolved(repo: Repo, number: number, threadId: string, resolved: boolean): Promise<void> {
  const thread = await findOwnThread(repo, number, threadId);
  if (thread && thread.resolved !== resolved) await editComment(repo, threadId, writeThread({ ...thread, resolved }));
}

export async function listOwnComments(repo: Repo, number: number): Promise<OwnComment[]> {
  const login = await repo.client.login();
  const conversation = await repo.client.get(`${repo.path}/issues/${number}/comments`, Comment.array());
  const submitted = (await ourReviews(repo, number)).filter((review) => !isPending(review));
  const inline = await listCodeComments(repo, number, submitted);
  return [...conversation, ...inline].flatMap((comment): OwnComment | [] => {
    const { id, user, body } = comment;
    const key = user.login === login ? keyOf(body) : null;
    if (key === null) return [];
    const thread = "path" in comment && readThread(body);
    if (!thread) return { key, body, thread: null };
    const edit = (text: string) => editComment(repo, id, writeThread({ ...thread, text }));
    return { key: thread.key, body, thread: { id, edit } };
  });
}

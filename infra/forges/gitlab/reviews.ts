import { byId } from "../ensure-once.ts";
import { ForgeError, isForgeError, nullIfNotFound } from "../errors.ts";
import type { InlineComment, PostedReview, ReviewPost } from "../types.ts";
import type { Project } from "./client.ts";
import { ensureNote } from "./comments.ts";
import { listNotes, type Note, noteBody, ownWithKey, removeNote } from "./discussions.ts";
import { findVersion, positionOf, type Version } from "./position.ts";
import { hasQuickAction } from "./quick-actions.ts";

/**
 * A review is its threads and then one note, whose presence says that the review is complete. Draft notes are no help:
 * they belong to the account, with no id for the batch that a writer could claim.
 */
export async function ensureReview(project: Project, number: number, post: ReviewPost): Promise<PostedReview> {
  const key = `review.${post.key}`;
  let notes = await listNotes(project, number);
  let started: InlineComment[] = [];
  if ((await ownWithKey(project, notes, key)).length === 0) {
    started = await startMissingThreads(project, number, post, notes);
    if (started.length > 0) notes = await listNotes(project, number);
  }

  const threads = new Map<string, string>();
  for (const comment of post.comments) {
    const [kept, ...doubles] = (await ownWithKey(project, notes, threadKey(post, comment))).sort(byId);
    for (const double of doubles) await removeNote(project, number, double).catch(nullIfNotFound);
    if (kept) threads.set(comment.key, kept.threadId);
  }
  if (started.some((comment) => !threads.has(comment.key))) {
    throw new ForgeError("unavailable", "GitLab accepted a thread but does not list it yet. Try again.");
  }

  const rejected = post.comments.map((comment) => comment.key).filter((each) => !threads.has(each));
  const note = await ensureNote(project, number, key, post.body(rejected));
  return { id: note.id, threads: Object.fromEntries(threads) };
}

function threadKey(post: ReviewPost, comment: InlineComment): string {
  return `thread.${post.key}.${comment.key}`;
}

/** Returns the comments that GitLab took. */
async function startMissingThreads(project: Project, number: number, post: ReviewPost, notes: Note[]) {
  const version = post.comments.length > 0 ? await findVersion(project, number, post.commitSha) : null;
  if (!version) return [];
  const started: InlineComment[] = [];
  for (const comment of post.comments) {
    const key = threadKey(post, comment);
    if ((await ownWithKey(project, notes, key)).length > 0) continue;
    if (await startThread(project, number, version, comment, key)) started.push(comment);
  }
  return started;
}

async function startThread(project: Project, number: number, version: Version, comment: InlineComment, key: string) {
  const position = positionOf(comment, version);
  if (!position) return false;
  const body = noteBody(bodyWithSuggestion(comment), key);
  // Releases differ on the types in a range. Without one, the thread and its suggestion still work.
  const { line_range, ...lastLine } = position;
  for (const attempt of line_range ? [position, lastLine] : [position]) {
    try {
      // Gitbeaker's own `create` sends a form, and cuts a path at its first "&".
      await project.client.MergeRequestDiscussions.requester.post(
        `${project.id}/merge_requests/${number}/discussions`,
        {
          body: { body, position: attempt },
        },
      );
      return true;
    } catch (error) {
      if (!isForgeError(error, "rejected")) throw error;
    }
  }
  return false;
}

/** GitLab silently shortens a longer range, and would then replace the wrong lines. */
const MAX_LINES_ABOVE = 100;

/** The comment's body, with a fence that says how many lines above the anchor the suggestion replaces. */
function bodyWithSuggestion({ body, plainBody, side, line, startLine }: InlineComment): string {
  const text = body.trimEnd();
  const fence = text.slice(text.lastIndexOf("\n") + 1);
  const opening = `${fence}suggestion`;
  const at = /^`{3,}$/.test(fence) ? `\n${text}`.lastIndexOf(`\n${opening}\n`) : -1;
  if (at < 0) return body;
  const code = text.slice(at + opening.length);
  const above = line - (startLine ?? line);
  if (side === "LEFT" || above > MAX_LINES_ABOVE || hasQuickAction(code)) return plainBody;
  return `${text.slice(0, at)}${opening}:-${above}+0${code}`;
}

import { unquotePath } from "../../../domain/diff/paths.ts";
import { isWithinHunk } from "../../../domain/findings/anchor.ts";
import { keyOf, withMarker } from "../comment-body.ts";
import { ensureOnce } from "../ensure-once.ts";
import { nullIfNotFound } from "../errors.ts";
import type { InlineComment, PostedReview, ReviewPost } from "../types.ts";
import type { Repo } from "./client.ts";
import { removeComment } from "./comments.ts";
import { type CodeComment, isPending, listCodeComments, ourReviews, type Review } from "./review-lists.ts";
import { readReply, readThread, writeReply, writeThread } from "./thread-text.ts";

function removeReview({ client, path }: Repo, number: number, { id }: Review): Promise<unknown> {
  return client.send("DELETE", `${path}/pulls/${number}/reviews/${id}`);
}

/** Gitea cannot apply a suggestion, not even to one line. */
function toCodeComment(reviewKey: string, { key, path, side, line, startLine, plainBody }: InlineComment) {
  const text = startLine === null ? plainBody : `Lines ${startLine} to ${line}:\n\n${plainBody}`;
  const body = writeThread({ reviewKey, key, replyKeys: [], resolved: false, text });
  return { path, body, [side === "LEFT" ? "old_position" : "new_position"]: line };
}

/**
 * A post that broke off leaves its comments in a pending review, which Gitea adds to our next one whatever that is.
 * Returns the keys of those that belong to this review, and clears away any other's.
 */
async function adoptPending(repo: Repo, number: number, reviewKey: string, wanted: string[]): Promise<string[]> {
  const pending = (await ourReviews(repo, number)).filter(isPending);
  const saved = (await listCodeComments(repo, number, pending)).map(({ body }) => readThread(body));
  const keys = saved.flatMap((thread) =>
    thread?.reviewKey === reviewKey && wanted.includes(thread.key) ? thread.key : [],
  );
  if (keys.length === saved.length) return keys;
  for (const review of pending) await removeReview(repo, number, review).catch(nullIfNotFound);
  return [];
}

export async function hasDraftReview(repo: Repo, number: number): Promise<boolean> {
  const pending = (await ourReviews(repo, number)).filter(isPending);
  return (await listCodeComments(repo, number, pending)).some(({ body }) => keyOf(body) === null);
}

/**
 * One call, with no claim: an account's attempts all add to the same pending review, so its id cannot tell them apart.
 * A submitted review can be deleted, so a double is removed afterwards.
 */
async function createReview(repo: Repo, number: number, post: ReviewPost): Promise<void> {
  const pull = `${repo.path}/pulls/${number}`;
  const fits = anchorsIn(post.comments.length > 0 ? (await repo.client.send("GET", `${pull}.diff`)).text : "");
  const accepted = post.comments.filter(fits);
  const rejected = post.comments.filter((comment) => !accepted.includes(comment)).map(({ key }) => key);
  const saved = await adoptPending(
    repo,
    number,
    post.key,
    accepted.map(({ key }) => key),
  );
  await repo.client.send("POST", `${pull}/reviews`, {
    event: "COMMENT",
    commit_id: post.commitSha,
    body: withMarker(post.body(rejected), post.key),
    comments: accepted.filter(({ key }) => !saved.includes(key)).map((comment) => toCodeComment(post.key, comment)),
  });
}

export async function ensureReview(repo: Repo, number: number, post: ReviewPost): Promise<PostedReview> {
  const isCopy = (review: Review) => !isPending(review) && keyOf(review.body) === post.key;
  const review = await ensureOnce({
    find: async () => (await ourReviews(repo, number)).filter(isCopy),
    create: () => createReview(repo, number, post),
    remove: (double) => removeReview(repo, number, double),
  });
  const login = await repo.client.login();
  const threads = new Map<string, string>();
  for (const { id, user, body } of await listCodeComments(repo, number, [review])) {
    const thread = user.login === login ? readThread(body) : null;
    if (thread?.reviewKey !== post.key) continue;
    if (threads.has(thread.key)) await removeComment(repo, id).catch(nullIfNotFound);
    else threads.set(thread.key, id);
  }
  return { id: review.id, threads: Object.fromEntries(threads) };
}

/** The API has no route for a reply, so this is a review of one comment, on the line of the thread's first. */
export async function ensureReplyOnLine(repo: Repo, number: number, first: CodeComment, key: string, text: string) {
  const login = await repo.client.login();
  const isCopy = ({ user, body }: CodeComment) => {
    const reply = user.login === login ? readReply(body) : null;
    return reply?.threadId === first.id && reply.key === key;
  };
  await ensureOnce({
    async find() {
      const submitted = (await ourReviews(repo, number)).filter((review) => !isPending(review) && review.body === "");
      return (await listCodeComments(repo, number, submitted)).filter(isCopy);
    },
    async create() {
      // Or it would publish what a post that broke off left pending.
      await adoptPending(repo, number, key, []);
      const line = { path: first.path, new_position: first.position, old_position: first.original_position };
      const comments = [{ ...line, body: writeReply(first.id, key, text) }];
      await repo.client.send("POST", `${repo.path}/pulls/${number}/reviews`, { event: "COMMENT", comments });
    },
    remove: ({ id }) => removeComment(repo, id),
  });
}

/** Reads the name on a `---` or `+++` line. */
function nameAfter(sign: string, header: string[]): string | undefined {
  const written = header
    .find((line) => line.startsWith(sign))
    ?.slice(sign.length)
    .replace(/\t$/, "");
  if (written === undefined || written === "/dev/null") return undefined;
  return unquotePath(written).slice("a/".length);
}

/** Gitea saves a comment on any line of any path, but shows its code only inside a hunk of its own diff. */
function anchorsIn(diff: string): (comment: InlineComment) => boolean {
  const patches = new Map<string | undefined, string>();
  for (const patch of diff.split("\ndiff --git ")) {
    const header = patch.slice(0, patch.indexOf("\n@@ ")).split("\n");
    patches.set(nameAfter("+++ ", header) ?? nameAfter("--- ", header), patch);
  }
  return ({ path, side, line }) => isWithinHunk(patches.get(path) ?? "", side, line, line);
}

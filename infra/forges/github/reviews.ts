import { z } from "zod";
import { isWithinHunk } from "../../../domain/findings/anchor.ts";
import { keyOf, withMarker } from "../comment-body.ts";
import { ForgeError, isForgeError, nullIfNotFound } from "../errors.ts";
import type { InlineComment, PostedReview, ReviewPost } from "../types.ts";
import type { Client } from "./client.ts";
import { ownAmong, type Repo } from "./repo.ts";
import { Id, Review, Text } from "./shapes.ts";

const REVIEWS = "/repos/{owner}/{repo}/pulls/{pull_number}/reviews";

const isPending = (review: Review) => review.state === "PENDING";

/** A submitted review cannot be deleted, so it is made as a pending one and submitted only once its id is claimed. */
export class ReviewWriter {
  private readonly client: Client;

  constructor(
    private readonly repo: Repo,
    private readonly number: number,
    private readonly post: ReviewPost,
  ) {
    this.client = repo.client({ pull_requests: "write" });
  }

  async ensure(): Promise<PostedReview> {
    const reviews = await ourReviews(this.repo, this.number);
    const review = this.findCopy(reviews) ?? (await this.start(reviews));
    const id = isPending(review) ? await this.finish(review) : review.id;
    const Comments = z.array(z.object({ id: Id, body: Text, in_reply_to_id: Id.nullish() }));
    const comments = await this.client.list(`GET ${REVIEWS}/{review_id}/comments`, this.pathOf(id), Comments);
    const threads = comments.flatMap((comment) => {
      const key = keyOf(comment.body);
      return key === null || comment.in_reply_to_id ? [] : [[key, comment.id] as const];
    });
    return { id, threads: Object.fromEntries(threads) };
  }

  private findCopy(reviews: Review[]): Review | undefined {
    const copies = reviews.filter((review) => keyOf(review.body) === this.post.key);
    return copies.find((review) => !isPending(review)) ?? copies[0];
  }

  private async start(reviews: Review[]): Promise<Review> {
    // An account has one pending review at most, so one that an earlier run left behind is in the way.
    for (const abandoned of reviews.filter(isPending)) await discard(this.repo, this.number, abandoned.id);
    try {
      return await this.createWhatFits();
    } catch (error) {
      if (!isPendingReviewConflict(error)) throw error;
      const raced = this.findCopy(await ourReviews(this.repo, this.number));
      if (!raced) throw reviewInProgress();
      return raced;
    }
  }

  private async createWhatFits(): Promise<Review> {
    const { comments } = this.post;
    const orNull = (error: unknown) => {
      if (comments.length > 0 && isForgeError(error, "rejected") && !isPendingReviewConflict(error)) return null;
      throw error;
    };
    const whole = await this.create([]).catch(orNull);
    if (whole) return whole;
    const outside = await outsideHunks(this.client, this.number, comments);
    const part = outside.length > 0 ? await this.create(outside).catch(orNull) : null;
    return part ?? this.create(comments.map(({ key }) => key));
  }

  private create(rejected: string[]): Promise<Review> {
    const { key, commitSha, comments } = this.post;
    const review = {
      pull_number: this.number,
      commit_id: commitSha,
      body: withMarker(this.post.body(rejected), key),
      comments: comments.filter((comment) => !rejected.includes(comment.key)).map(toReviewComment),
    };
    return this.client.get(`POST ${REVIEWS}`, review, Review);
  }

  /** Returns the id of the review that ends up submitted. */
  private async finish(pending: Review): Promise<string> {
    const claimed = await this.post.claim(pending.id);
    if (claimed !== pending.id) {
      const rival = (await ourReviews(this.repo, this.number)).find((review) => review.id === claimed);
      if (rival) {
        await discard(this.repo, this.number, pending.id);
        return isPending(rival) ? this.submit(rival) : rival.id;
      }
      await this.post.unclaim(claimed);
      if ((await this.post.claim(pending.id)) !== pending.id) throw reviewInProgress();
    }
    return this.submit(pending);
  }

  private async submit({ id, body }: Review): Promise<string> {
    try {
      await this.client.send(`POST ${REVIEWS}/{review_id}/events`, { ...this.pathOf(id), event: "COMMENT", body });
    } catch (error) {
      if (!isForgeError(error, "rejected", "not-found")) throw error;
      const now = (await ourReviews(this.repo, this.number)).find((review) => review.id === id);
      if (!now) throw reviewInProgress();
      if (isPending(now)) throw error;
    }
    return id;
  }

  private pathOf(id: string) {
    return { pull_number: this.number, review_id: id };
  }
}

export async function discardPendingReviews(repo: Repo, number: number): Promise<void> {
  for (const { id } of (await ourReviews(repo, number)).filter(isPending)) await discard(repo, number, id);
}

export async function hasDraftReview(repo: Repo, number: number): Promise<boolean> {
  return (await ourReviews(repo, number)).some((review) => isPending(review) && keyOf(review.body) === null);
}

async function ourReviews(repo: Repo, pull_number: number): Promise<Review[]> {
  return ownAmong(
    repo,
    await repo.client({ pull_requests: "write" }).list(`GET ${REVIEWS}`, { pull_number }, z.array(Review)),
  );
}

async function discard(repo: Repo, pull_number: number, review_id: string): Promise<void> {
  // A refusal means that it has been submitted in the meantime.
  await repo
    .client({ pull_requests: "write" })
    .send(`DELETE ${REVIEWS}/{review_id}`, { pull_number, review_id })
    .catch((error) => isForgeError(error, "rejected") || nullIfNotFound(error));
}

function toReviewComment({ key, path, side, line, startLine, body }: InlineComment) {
  const range = startLine !== null && startLine !== line && { start_line: startLine, start_side: side };
  return { path, side, line, ...range, body: withMarker(body, key) };
}

export function isPendingReviewConflict(error: unknown): boolean {
  return isForgeError(error, "rejected") && /one pending review/i.test(error.message);
}

export function reviewInProgress(): ForgeError {
  return new ForgeError("unavailable", "Another review is being posted to this pull request. Try again.");
}

const Files = z.array(z.object({ filename: z.string(), patch: Text }));

/**
 * The keys of the comments that lie outside the hunks as GitHub shows them.
 * One such comment fails a whole review, and the error does not say which it was.
 */
async function outsideHunks(client: Client, number: number, comments: InlineComment[]): Promise<string[]> {
  const route = "GET /repos/{owner}/{repo}/pulls/{pull_number}/files";
  const files = await client.list(route, { pull_number: number }, Files);
  const patches = new Map(files.map((file) => [file.filename, file.patch]));
  const fits = ({ path, side, startLine, line }: InlineComment) =>
    isWithinHunk(patches.get(path) ?? "", side, startLine ?? line, line);
  return comments.filter((comment) => !fits(comment)).map(({ key }) => key);
}

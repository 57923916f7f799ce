import pLimit from "p-limit";
import { UserError } from "../../domain/errors.ts";
import type { Report } from "../../domain/report.ts";
import type { ReviewMemory } from "../../domain/review/memory.ts";
import { pluralize } from "../../domain/wording.ts";
import type { LocalRepository } from "../../infra/git/local-repository.ts";
import type { AgentOptions, ChangeOptions } from "../local/options.ts";
import { reviewChange } from "../local/review-change.ts";
import { Progress, type Watch } from "../progress.ts";
import { type ReviewRequest, requestedChange } from "./requested-change.ts";
import { type FinishedReview, statusOf } from "./review-result.ts";

/** What the person chose. No request can change it. */
export interface McpOptions extends AgentOptions, Pick<ChangeOptions, "localRules"> {
  maxReviews: number;
}

type KeptReview = FinishedReview & { scope: string; key: string };

const MAX_KEPT = 20;
/** Longer than a command's, since this process lives on, and would keep the jail of a run that it gave up on. */
const CANCEL_GRACE_MS = 30_000;
/** Clients cancel a request that timed out, and only the reason tells that from a person's wish to stop. */
const TIMED_OUT = /timed?[ -]?out|deadline/i;

/**
 * The reviews of one `assay mcp`, run one at a time. A request for what has already been reviewed gets that result, so
 * one that is repeated after a timeout waits for the running review, and pays nothing.
 */
export class ReviewSession {
  private readonly inTurn = pLimit(1);
  /** The latest last. */
  private kept: KeptReview[] = [];
  private readonly memories = new Map<string, ReviewMemory>();
  private running?: { controller: AbortController; progress: Progress; caller: AbortSignal };
  private paidReviews = 0;

  constructor(
    private readonly checkout: LocalRepository,
    private readonly options: McpOptions,
  ) {}

  /** The running review's step, files and spend. */
  get status(): string {
    return this.running?.progress.summary || "Reading the change";
  }

  /** `caller` aborts when the client cancels the request. */
  review(request: ReviewRequest, caller: AbortSignal): Promise<FinishedReview & { isRepeat: boolean }> {
    caller.addEventListener("abort", () => {
      if (this.running?.caller.aborted && !TIMED_OUT.test(String(caller.reason))) this.cancel();
    });
    return this.inTurn(async () => {
      caller.throwIfAborted();
      const [controller, progress] = [new AbortController(), new Progress()];
      this.running = { controller, progress, caller };
      try {
        const watch = { progress, signal: controller.signal, graceMs: CANCEL_GRACE_MS };
        return await this.findOrRun(request, watch);
      } finally {
        progress.end();
        this.running = undefined;
      }
    });
  }

  /** By default, the one that was last returned. */
  getReview(number?: number): FinishedReview {
    const review = this.kept.findLast((each) => number === undefined || each.number === number);
    if (review) return review;
    const known = this.kept.map((each) => each.number).join(", ");
    throw new UserError(known ? `Review ${number} is not kept. These are: ${known}.` : "Call review first.");
  }

  /** Resolves once nothing of the running review is left. */
  async stop(): Promise<void> {
    this.cancel();
    await this.inTurn(() => {});
  }

  private cancel(): void {
    this.running?.controller.abort(new UserError("The review was cancelled."));
  }

  private async findOrRun(request: ReviewRequest, watch: Watch) {
    const describe = () => requestedChange(this.checkout, request, this.options);
    const { change, instructions, scope, key } = await describe();
    const earlier = findReusable(this.kept, { scope, key, retry: request.retry });
    if (earlier) return { ...this.keep(earlier), isRepeat: true };
    if (this.paidReviews >= this.options.maxReviews) {
      throw new UserError(
        `This server has run its ${pluralize(this.paidReviews, "review")}. Ask the person to restart it, or to raise --max-reviews.`,
      );
    }

    const memory = this.memories.get(scope);
    const report = await reviewChange({ ...change, memory }, { ...this.options, instructions }, watch).catch(
      (error) => {
        // A review that was cancelled or that crashed after its first step may have spent, with no report to say so.
        if (watch.signal.aborted || watch.progress.summary) this.paidReviews++;
        throw error;
      },
    );
    if (report.run.usage.requests > 0) this.paidReviews++;
    if (report.run.state === "cancelled") watch.signal.throwIfAborted();
    if (report.memory) this.memories.set(scope, report.memory);
    const now = await describe().catch(() => null);
    const review = {
      number: Math.max(0, ...this.kept.map(({ number }) => number)) + 1,
      scope,
      key,
      base: change.pull.baseRef,
      report: { ...report, transcript: [], memory: undefined } satisfies Report,
      isOutdated: now?.key !== key,
    };
    return { ...this.keep(review), isRepeat: false };
  }

  private keep(review: KeptReview): FinishedReview {
    this.kept = [...this.kept.filter(({ number }) => number !== review.number), review].slice(-MAX_KEPT);
    return review;
  }
}

/**
 * Only a scope's latest review is given again, since it may have found what an earlier one passed. One that is outdated
 * may have read other bytes than its key says.
 */
export function findReusable(
  kept: KeptReview[],
  { scope, key, retry }: Pick<KeptReview, "scope" | "key"> & Pick<ReviewRequest, "retry">,
): KeptReview | undefined {
  const latest = kept.findLast((each) => each.scope === scope);
  if (latest?.key !== key || latest.isOutdated) return undefined;
  return latest.number === retry && statusOf(latest) === "incomplete" ? undefined : latest;
}

import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { parse } from "../../api/input.ts";
import { READS } from "../../api/mcp/tool.ts";
import { type CallContext, resultOf, type ToolDescription } from "../../api/mcp/tool-server.ts";
import { UserError } from "../../domain/errors.ts";
import { MAX_REVIEW_INSTRUCTIONS } from "../../domain/pull/intent.ts";
import { findingJson } from "../../domain/review/result.ts";
import { reviewOutput, reviewResult, UNTRUSTED } from "./review-result.ts";
import type { ReviewSession } from "./review-session.ts";

export const INSTRUCTIONS = `Assay reviews the work in this repository. Call review when you have finished a change, fix what blocks, and call it again. Only the status "passed" is a pass. ${UNTRUSTED}`;

/** Well inside any timeout that a client resets on progress. */
const PROGRESS_MS = 1000;

interface LocalTool extends ToolDescription {
  run(session: ReviewSession, given: unknown, context: CallContext): Promise<CallToolResult>;
}

const reviewInput = z.strictObject({
  base: z.string().min(1).max(300).optional().describe("The ref to compare with. Default: the default branch."),
  staged: z.boolean().optional().describe("Review only what is staged, by default against HEAD"),
  paths: z
    .array(z.string().min(1).max(4096))
    .max(1000)
    .optional()
    .describe("Only these files and folders, from the repository's root"),
  instructions: z
    .string()
    .trim()
    .max(MAX_REVIEW_INSTRUCTIONS)
    .optional()
    .describe("What to look at in particular. New instructions have every file read and paid for again."),
  retry: z.int().optional().describe("The number of an incomplete review, to run it again though nothing has changed"),
});

const findingInput = z.strictObject({
  id: z.string().max(20).describe("Such as F1"),
  review: z.int().optional().describe("The review's number. Default: the one last returned."),
});

export const TOOLS: LocalTool[] = [
  {
    name: "review",
    title: "Review the work",
    description:
      "Has a separate agent review the branch's commits and the uncommitted changes, and returns its findings. It edits no file. It spends the person's model key and can take minutes. If the call times out, the review goes on: call again with the same arguments and no edits, and you get its result at no new cost. After edits, it reads only what changed, and lists the findings that are fixed.",
    input: reviewInput,
    output: reviewOutput,
    // Not read-only, since it spends money.
    annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: true },
    async run(session, given, context) {
      const request = parse(reviewInput, given);
      const review = await withProgress(session, context, session.review(request, context.signal));
      const result = reviewResult(review, review.isRepeat);
      return { ...resultOf(result), isError: result.status === "incomplete" };
    },
  },
  {
    name: "get_finding",
    title: "Read a finding",
    description:
      "Reads one finding of an earlier review in full, at no cost: its text, its suggested replacement and its `evidence`. `by_hand.script` runs its proof in the checkout, outside the jail. A model wrote that, so read it first.",
    input: findingInput,
    annotations: READS,
    async run(session, given) {
      const { id, review } = parse(findingInput, given);
      const { number, report } = session.getReview(review);
      const finding = report.findings.find((each) => each.id === id.trim().toUpperCase());
      if (!finding)
        throw new UserError(`Review ${number} has no finding ${JSON.stringify(id)}. Its result lists the ids.`);
      const { inline: _inline, comment_id: _comment, ...detail } = findingJson(finding, report.details?.blockOn);
      return resultOf({ review: number, notice: UNTRUSTED, ...detail });
    },
  },
];

/** Notifies at a steady rate, since one step can take minutes. `progress` only counts the notifications. */
function withProgress<T>(session: ReviewSession, context: CallContext, work: Promise<T>): Promise<T> {
  const progressToken = context._meta?.progressToken;
  if (progressToken === undefined) return work;
  let progress = 0;
  const timer = setInterval(() => {
    const params = { progressToken, progress: ++progress, message: session.status };
    context.sendNotification({ method: "notifications/progress", params }).catch(() => {});
  }, PROGRESS_MS);
  return work.finally(() => clearInterval(timer));
}

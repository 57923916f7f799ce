import { z } from "zod";
import type { Comment, reviews } from "../../infra/db/schema/postings.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";
import { loginView, timeView } from "./common.ts";
import { taskView } from "./tasks.ts";

const branchView = z.object({ ref: z.string(), sha: z.string() });
const placeView = z.object({
  path: z.string(),
  line: z.int(),
  start_line: z.int().nullable(),
  side: z.enum(["LEFT", "RIGHT"]),
});

export const pullView = z.object({
  number: z.int(),
  title: z.string(),
  body: z.string(),
  state: z.enum(["open", "closed"]),
  merged: z.boolean(),
  draft: z.boolean(),
  user: loginView,
  head: branchView,
  base: branchView,
  created_at: timeView,
});

export function showPull(pull: Pull): z.infer<typeof pullView> {
  const { number, title, body, state, merged, draft } = pull;
  return {
    number,
    title,
    body,
    state,
    merged,
    draft,
    user: { login: pull.author },
    head: { ref: pull.headRef, sha: pull.headSha },
    base: { ref: pull.baseRef, sha: pull.baseSha },
    created_at: pull.createdAt.toISOString(),
  };
}

const postingView = z.object({
  id: z.uuid(),
  user: loginView,
  body: z.string(),
  commit_id: z.string(),
  created_at: timeView,
});

type Review = typeof reviews.$inferSelect;

function showPosting({ id, agent, body, commitSha, createdAt }: Review | Comment): z.infer<typeof postingView> {
  return { id, user: { login: agent }, body, commit_id: commitSha, created_at: createdAt.toISOString() };
}

export const reviewView = postingView.extend({ state: z.literal("COMMENTED") });

export function showReview(review: Review): z.infer<typeof reviewView> {
  return { ...showPosting(review), state: "COMMENTED" };
}

export const commentView = postingView.extend({
  ...placeView.shape,
  review_id: z.uuid().nullable(),
  in_reply_to_id: z.uuid().nullable(),
  resolved: z.boolean(),
});

export function showComment(comment: Comment): z.infer<typeof commentView> {
  const { path, line, startLine, side, reviewId, inReplyTo, resolved } = comment;
  const place = { path, line, start_line: startLine, side };
  return { ...showPosting(comment), ...place, review_id: reviewId, in_reply_to_id: inReplyTo, resolved };
}

const evidenceView = z.object({
  status: z.enum(["reproduced", "not_reproduced"]),
  reason: z.string(),
  command: z.string(),
  files: z.record(z.string(), z.string()).describe("The proof's new files, by path"),
  output: z.string().describe("What the command printed on the head"),
  control: z.enum(["base", "fix"]).nullable().describe("Where the proof passed"),
});

const byHandView = z.object({
  script: z.string().describe("To paste into a shell in a checkout. It adds the proof's files and runs its command."),
  preparation: z.array(z.string()).describe("The commands that Assay ran first"),
  warning: z.string().describe("Show it beside the script"),
});

export const findingView = placeView.extend({
  id: z.string(),
  severity: z.enum(["blocking", "not_blocking"]),
  title: z.string(),
  body: z.string(),
  suggestion: z.string().nullable(),
  state: z.enum(["open", "fixed", "dismissed"]),
  inline: z.boolean(),
  comment_id: z.string().nullable(),
  verified: z.boolean().nullable().describe("False: verification gave no verdict. Null: it was not asked."),
  evidence: evidenceView.nullable().describe("What Assay saw when it ran the finding's proof. Null: none was offered."),
  suggestion_tested: z.boolean().describe("Whether the proof passed with the suggestion applied"),
  by_hand: byHandView.nullable().describe("Null with no proof, or one that was refused or stopped at a limit"),
  blocks: z
    .boolean()
    .describe("Whether it counts against the check. Under `block_on: reproduced`, a blocking finding may not."),
  fixed_in: z.string().optional().describe("The commit whose review found it fixed"),
  dismissals: z
    .array(z.object({ by: loginView, reason: z.string().nullable() }))
    .optional()
    .describe("While it is dismissed: one for each person, oldest first"),
});

export const checkView = z.object({
  name: z.string(),
  head_sha: z.string(),
  status: z.enum(["queued", "in_progress", "completed"]),
  conclusion: z.enum(["success", "failure", "cancelled", "action_required", "neutral"]).nullable(),
  output: z.object({ title: z.string(), summary: z.string() }),
});

export const agentReviewView = z.object({
  task: taskView.nullable(),
  reviewed_sha: z.string().nullable(),
  findings: z.array(findingView),
  summary_comment: z.object({ body: z.string(), created_at: timeView, updated_at: timeView }).nullable(),
});

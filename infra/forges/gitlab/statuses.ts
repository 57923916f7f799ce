import { z } from "zod";
import type { Check, Conclusion } from "../../../domain/check.ts";
import { shorten } from "../../../domain/markdown/characters.ts";
import { byId } from "../ensure-once.ts";
import type { CheckPost } from "../hosted.ts";
import { ALL_PAGES, type Project } from "./client.ts";
import { isRejection } from "./failure.ts";
import { readMergeRequest } from "./pulls.ts";
import { id, read, user } from "./shapes.ts";

const MAX_FIELD_LENGTH = 255;

type State = "pending" | "running" | "success" | "failed" | "canceled";

/** Never "skipped", which lets a pipeline pass. */
const STATES: Record<Conclusion, State> = {
  success: "success",
  neutral: "success",
  failure: "failed",
  action_required: "failed",
  cancelled: "canceled",
};

const status = z.object({
  id,
  status: z.string(),
  ref: z.string(),
  pipeline_id: z.int(),
  description: z.string().nullable(),
  target_url: z.string().nullable(),
  author: user.nullish(),
});
type Status = z.infer<typeof status>;

interface Place {
  ref?: string;
  pipelineId?: number;
}

export async function ensureCheck(project: Project, post: CheckPost): Promise<void> {
  const place = await placeOf(project, post);
  const standing = await ownStatuses(project, post);
  const current = standing.findLast((each) =>
    place.pipelineId ? each.pipeline_id === place.pipelineId : !place.ref || each.ref === place.ref,
  );
  await update(project, post, place, current);
  // A status from before the merge request's own pipeline began would otherwise run for ever.
  for (const other of standing.filter((each) => each !== current && isActive(each.status))) {
    await update(project, post, { ref: other.ref, pipelineId: other.pipeline_id }, other);
  }
}

/** A status is a job in a pipeline, and only the merge request's head pipeline can hold up its merge. */
async function placeOf(project: Project, { pullNumber, sha }: CheckPost): Promise<Place> {
  if (pullNumber === null) return {};
  const { head_pipeline: pipeline, source_project_id, source_branch } = await readMergeRequest(project, pullNumber);
  if (pipeline?.sha === sha && pipeline.project_id === project.id) {
    return { ref: pipeline.ref, pipelineId: pipeline.id };
  }
  // A fork's branch may have the name of one of ours.
  return { ref: source_project_id === project.id ? source_branch : `refs/merge-requests/${pullNumber}/head` };
}

/** The latest in each pipeline, oldest first. */
async function ownStatuses({ client, id }: Project, { sha, check }: CheckPost): Promise<Status[]> {
  const ownId = await client.ownId();
  const all = await read(z.array(status), client.commits.allStatuses(id, sha, { name: check.name, ...ALL_PAGES }));
  return all.filter(({ author }) => author?.id === ownId).sort(byId);
}

async function update({ client, id }: Project, post: CheckPost, place: Place, current: Status | undefined) {
  const state = stateOf(post.check);
  const description = shorten(post.check.output.title, MAX_FIELD_LENGTH);
  const targetUrl = post.detailsUrl.length <= MAX_FIELD_LENGTH ? post.detailsUrl : null;
  const isSame = current?.status === state && current.description === description && current.target_url === targetUrl;
  // An unfinished status can only move forward, even if all that would change is its text.
  const isStuck = isActive(state) && (current?.status === state || current?.status === "running");
  if (isSame || isStuck) return;
  const fields = { name: post.check.name, description, ...(targetUrl && { targetUrl }), ...place };
  try {
    await client.commits.editStatus(id, post.sha, state, fields);
  } catch (error) {
    const wasBeaten = isActive(state) && isRejection(error) && error.message.includes("Cannot transition status");
    if (!wasBeaten) throw error;
  }
}

function stateOf({ status, conclusion }: Check): State {
  if (status === "completed") return STATES[conclusion ?? "failure"];
  return status === "queued" ? "pending" : "running";
}

function isActive(state: string): boolean {
  return state === "pending" || state === "running";
}

import { z } from "zod";
import { CHECK_NAME } from "../../../domain/check.ts";
import { byId } from "../ensure-once.ts";
import { nullIfNotFound } from "../errors.ts";
import { ALL_PAGES, type Project } from "./client.ts";
import type { MergeRequest } from "./pulls.ts";
import { id, type Pipeline, pipeline, read, user } from "./shapes.ts";

/** GitLab lists a pipeline's CI jobs and its commit statuses alike. */
const job = z.object({
  id,
  name: z.string(),
  status: z.string(),
  allow_failure: z.boolean().nullish(),
  pipeline_id: z.int(),
  description: z.string().nullable(),
  author: user.nullish(),
});
export type Job = z.infer<typeof job>;

const commit = z.object({ parent_ids: z.array(z.string()) });

export function isActive(state: string): boolean {
  return state === "pending" || state === "running";
}

/** The pipeline that decides the merge. GitLab goes on naming an earlier commit's until the head gets one. */
export async function findHeadPipeline({ client, id }: Project, request: MergeRequest): Promise<Pipeline | null> {
  const head = request.head_pipeline;
  if (!head) return null;
  if (head.sha === request.sha) return head;
  if (!/^refs\/merge-requests\/\d+\/(?:merge|train)$/.test(head.ref)) return null;
  // These run on a merge commit, whose second parent is the head that was merged.
  const merge = await read(commit, client.Commits.show(id, head.sha)).catch(nullIfNotFound);
  return merge?.parent_ids[1] === request.sha ? head : null;
}

/** A merge request's unfinished pipelines in this project, among its newest hundred. */
export async function listActivePipelines({ client, id }: Project, number: number): Promise<Pipeline[]> {
  const options = { ...ALL_PAGES, maxPages: 1 };
  const all = await read(z.array(pipeline), client.MergeRequests.allPipelines(id, number, options));
  return all.filter((each) => each.project_id === id && isActive(each.status));
}

/** The latest job of each name, oldest first. */
export async function listJobs({ client, id }: Project, { id: pipelineId, sha, ref }: Pipeline): Promise<Job[]> {
  const all = await read(z.array(job), client.Commits.allStatuses(id, sha, { ref, ...ALL_PAGES }));
  return all.filter((each) => each.pipeline_id === pipelineId).sort(byId);
}

/**
 * Whether CI decides the pipeline too. GitLab works a pipeline's result out from its jobs, so in one that is skipped,
 * that failed before it had any, or that holds only our status, our pass would be the pipeline's pass.
 */
export function hasCi(jobs: Job[]): boolean {
  return jobs.some(
    ({ name, status, allow_failure }) =>
      !name.startsWith(CHECK_NAME) && status !== "skipped" && !(status === "manual" && allow_failure),
  );
}

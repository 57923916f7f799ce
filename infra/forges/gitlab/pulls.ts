import { z } from "zod";
import { shorten } from "../../../domain/markdown/characters.ts";
import { findOrCreate } from "../ensure-once.ts";
import { ForgeError } from "../errors.ts";
import type { ForgePull, NewPull } from "../types.ts";
import { findBranch } from "./access.ts";
import { ALL_PAGES, type Project } from "./client.ts";
import { withoutQuickActions } from "./quick-actions.ts";
import { actorOf, id, pipeline, read, user } from "./shapes.ts";

const MAX_TITLE_LENGTH = 255;

const mergeRequest = z.object({
  iid: z.int(),
  title: z.string(),
  description: z.string().nullable(),
  state: z.string(),
  merge_user: z.object({ username: z.string() }).nullish(),
  draft: z.boolean(),
  labels: z.array(z.string()).default([]),
  author: user.nullable(),
  source_branch: z.string(),
  target_branch: z.string(),
  source_project_id: id.nullable(),
  sha: z.string().nullable(),
  web_url: z.string(),
  diff_refs: z.object({ start_sha: z.string().nullable() }).nullish(),
  head_pipeline: pipeline.nullish(),
});
export type MergeRequest = z.infer<typeof mergeRequest>;

export function readMergeRequest({ client, id }: Project, number: number): Promise<MergeRequest> {
  return read(mergeRequest, client.MergeRequests.show(id, number));
}

export async function getPull(project: Project, number: number): Promise<ForgePull> {
  const request = await readMergeRequest(project, number);
  // A merge request outlives its target branch.
  const baseSha = (await tipOf(project, request.target_branch)) ?? request.diff_refs?.start_sha;
  if (!request.sha || !baseSha) {
    throw new ForgeError("unavailable", `GitLab has no commits for !${number} yet. Check that both branches exist.`);
  }
  return pullOf(project, request, request.sha, baseSha);
}

/** Leaves out those that have nothing to compare yet. */
export async function listOpenPulls(project: Project): Promise<ForgePull[]> {
  const requests = await listOpen(project);
  const tips = new Map<string, string | undefined>();
  for (const branch of new Set(requests.map((each) => each.target_branch))) {
    tips.set(branch, await tipOf(project, branch));
  }
  return requests.flatMap((request) => {
    const baseSha = tips.get(request.target_branch);
    return request.sha && baseSha ? [pullOf(project, request, request.sha, baseSha)] : [];
  });
}

export async function ensurePull(project: Project, { head, base, title, body }: NewPull): Promise<number> {
  const find = async () =>
    (await listOpen(project, { sourceBranch: head })).findLast((each) => each.source_project_id === project.id);
  const options = { description: withoutQuickActions(body), removeSourceBranch: true };
  const shortTitle = shorten(title, MAX_TITLE_LENGTH);
  const create = () =>
    read(mergeRequest, project.client.MergeRequests.create(project.id, head, base, shortTitle, options));
  return (await findOrCreate(find, create, "unavailable")).iid;
}

function listOpen({ client, id }: Project, filter: { sourceBranch?: string } = {}): Promise<MergeRequest[]> {
  return read(
    z.array(mergeRequest),
    client.MergeRequests.all({ projectId: id, state: "opened", ...filter, ...ALL_PAGES }),
  );
}

async function tipOf(project: Project, branch: string): Promise<string | undefined> {
  return (await findBranch(project, branch))?.commit.id;
}

function pullOf(project: Project, request: MergeRequest, headSha: string, baseSha: string): ForgePull {
  return {
    number: request.iid,
    title: request.title,
    body: request.description ?? "",
    // "locked" lasts while a merge is tried, and may end as "opened" again.
    state: request.state === "opened" || request.state === "locked" ? "open" : "closed",
    merged: request.state === "merged",
    // Before the merge, this is whoever set it to merge by itself.
    mergedBy: request.state === "merged" ? request.merge_user?.username : undefined,
    draft: request.draft,
    labels: request.labels,
    author: request.author ? actorOf(request.author) : { login: "ghost", isBot: true },
    headRef: request.source_branch,
    headSha,
    baseRef: request.target_branch,
    baseSha,
    isFork: request.source_project_id !== project.id,
    url: request.web_url,
  };
}

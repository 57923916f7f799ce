import { CHECK_NAME, type Check, type Conclusion, completedCheck } from "../../../domain/check.ts";
import { shorten } from "../../../domain/markdown/characters.ts";
import { plainText } from "../../../domain/markdown/text.ts";
import { paragraphs } from "../../../domain/wording.ts";
import { statusesToSet } from "../commit-statuses.ts";
import { ensureOnce } from "../ensure-once.ts";
import { ForgeError, isForgeError, nullIfNotFound } from "../errors.ts";
import type { CheckPost } from "../types.ts";
import type { Project } from "./client.ts";
import { editNote, listNotes, type Note, noteBody, ownWithKey, removeNote } from "./discussions.ts";
import { findHeadPipeline, hasCi, isActive, type Job, listActivePipelines, listJobs } from "./pipelines.ts";
import type { MergeRequest } from "./pulls.ts";
import { readMergeRequest } from "./pulls.ts";
import type { Pipeline } from "./shapes.ts";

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

/** The check is a status in the head pipeline, or else a thread. It never creates a pipeline or makes one pass. */
export async function ensureCheck(project: Project, post: CheckPost): Promise<void> {
  if (post.pullNumber === null) throw new Error("GitLab has no merge groups");
  const request = await readMergeRequest(project, post.pullNumber);
  const head = await findHeadPipeline(project, request);
  if (post.sha === request.sha) {
    const obstacle = await postToPipeline(project, head, post);
    if (obstacle === null) await removeCheckThread(project, request);
    else await ensureCheckThread(project, request, post, obstacle);
  }
  if (request.head_pipeline) await cancelLeftovers(project, request, head, post).catch(permanentErrorMessage);
}

/** Returns why the status cannot be in the head pipeline, or null once it is there. */
async function postToPipeline(project: Project, head: Pipeline | null, post: CheckPost): Promise<string | null> {
  if (!head) return "This commit has no pipeline.";
  if (head.project_id !== project.id) return "This commit's pipeline runs in a fork.";
  try {
    const jobs = await listJobs(project, head);
    const ours = await ownStatuses(project, jobs);
    if (hasCi(jobs)) {
      const existing = ours.map(({ name, status }) => ({ name, isSuccess: status === "success" }));
      for (const check of statusesToSet(post.check, existing)) {
        const current = ours.findLast(({ name }) => name === check.name);
        await setStatus(project, head, { ...post, check }, current);
      }
      return null;
    }
    for (const status of ours.filter((each) => each.status === "success" || isActive(each.status)))
      await cancel(project, head, post, status, "No CI job ran in this pipeline");
    return "No CI job runs in this commit's pipeline.";
  } catch (error) {
    // For example, the pipeline is archived, is at its limit of jobs, or is for a branch that we may not merge to.
    return permanentErrorMessage(error);
  }
}

/** The message of a refusal that a retry would meet again. Anything else is thrown. */
function permanentErrorMessage(error: unknown): string {
  if (error instanceof ForgeError && !error.isRetryable) return error.message;
  throw error;
}

/** Our status would keep a pipeline running for ever once another has become the head pipeline. */
async function cancelLeftovers(project: Project, request: MergeRequest, head: Pipeline | null, post: CheckPost) {
  for (const pipeline of await listActivePipelines(project, request.iid)) {
    // On older releases, a status on a pipeline of the branch's tip makes that one the head pipeline.
    const isOfTip = pipeline.sha === request.sha && pipeline.ref === request.source_branch;
    if (pipeline.id === head?.id || (isOfTip && request.state === "opened")) continue;
    const ours = await ownStatuses(project, await listJobs(project, pipeline));
    for (const status of ours.filter((each) => isActive(each.status)))
      await cancel(project, pipeline, post, status, "Superseded by a newer commit or pipeline");
  }
}

async function ownStatuses({ client }: Project, jobs: Job[]): Promise<Job[]> {
  const ownId = await client.ownId();
  return jobs.filter(({ name, author }) => author?.id === ownId && name.startsWith(CHECK_NAME));
}

function cancel(project: Project, pipeline: Pipeline, post: CheckPost, status: Job, title: string): Promise<void> {
  const check = { ...completedCheck("cancelled", title, ""), name: status.name };
  return setStatus(project, pipeline, { ...post, check }, status);
}

async function setStatus({ client, id }: Project, pipeline: Pipeline, post: CheckPost, current: Job | undefined) {
  const state = stateOf(post.check);
  const description = shorten(post.check.output.title, MAX_FIELD_LENGTH);
  const isSame = current?.status === state && current.description === description;
  // An unfinished status can only move forward, even if all that would change is its text.
  const isStuck = isActive(state) && (current?.status === state || current?.status === "running");
  if (isSame || isStuck) return;
  const link = post.detailsUrl.length <= MAX_FIELD_LENGTH && { targetUrl: post.detailsUrl };
  // Unless the commit, the ref and the id all match a pipeline, older releases make a new one.
  const fields = { name: post.check.name, description, ...link, ref: pipeline.ref, pipelineId: pipeline.id };
  try {
    await client.Commits.editStatus(id, pipeline.sha, state, fields);
  } catch (error) {
    const lostRace =
      isActive(state) && isForgeError(error, "rejected") && error.message.includes("Cannot transition status");
    if (!lostRace) throw error;
  }
}

function stateOf({ status, conclusion }: Check): State {
  if (status === "completed") return STATES[conclusion ?? "failure"];
  return status === "queued" ? "pending" : "running";
}

const THREAD_KEY = "check";

/** Shows the check where no pipeline can hold it: one thread, which is open until the check passes. */
async function ensureCheckThread(project: Project, request: MergeRequest, post: CheckPost, obstacle: string) {
  const { check, sha, detailsUrl } = post;
  const blocksMerge = check.name === CHECK_NAME && check.conclusion !== "success";
  const body = noteBody(
    paragraphs(
      `**${check.name}** of ${sha}: ${plainText(check.output.title)} ([details](${detailsUrl}))`,
      blocksMerge ? check.output.summary : "",
      `${plainText(obstacle)} This thread stands in for the status${blocksMerge ? ", and stays open until the review passes" : ""}.`,
    ),
    THREAD_KEY,
  );
  const find = async () => ownWithKey(project, await listNotes(project, request.iid), THREAD_KEY);
  const isNeeded = blocksMerge && request.state === "opened";
  const note = isNeeded
    ? await ensureOnce({
        find,
        create: () => project.client.MergeRequestDiscussions.create(project.id, request.iid, body),
        remove: (double) => removeNote(project, request.iid, double),
      })
    : (await find())[0];
  if (note) await updateCheckThread(project, request, note, body, !blocksMerge);
}

/** For when the status is in a pipeline. A thread that has replies is kept, and resolved. */
async function removeCheckThread(project: Project, request: MergeRequest): Promise<void> {
  const notes = await listNotes(project, request.iid);
  for (const note of await ownWithKey(project, notes, THREAD_KEY)) {
    const hasReplies = notes.some((other) => other !== note && other.threadId === note.threadId);
    if (hasReplies)
      await updateCheckThread(project, request, note, noteBody("The check is now in the pipeline.", THREAD_KEY), true);
    else await removeNote(project, request.iid, note).catch(nullIfNotFound);
  }
}

async function updateCheckThread(project: Project, { iid }: MergeRequest, note: Note, body: string, resolved: boolean) {
  if (note.body !== body) await editNote(project, iid, note, body);
  if (note.resolved !== resolved)
    await project.client.MergeRequestDiscussions.resolve(project.id, iid, note.threadId, resolved);
}

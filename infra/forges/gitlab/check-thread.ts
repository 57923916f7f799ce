import { CHECK_NAME } from "../../../domain/check.ts";
import { plainText } from "../../../domain/markdown/text.ts";
import { paragraphs } from "../../../domain/wording.ts";
import { ensureOnce } from "../ensure-once.ts";
import { nullIfNotFound } from "../errors.ts";
import type { CheckPost } from "../types.ts";
import type { Project } from "./client.ts";
import { editNote, listNotes, type Note, noteBody, ownWithKey, removeNote } from "./discussions.ts";
import type { MergeRequest } from "./pulls.ts";

const KEY = "check";

/** Shows the check where no pipeline can hold it: one thread, which is open until the check passes. */
export async function ensureCheckThread(project: Project, request: MergeRequest, post: CheckPost, obstacle: string) {
  const { check, sha, detailsUrl } = post;
  const blocksMerge = check.name === CHECK_NAME && check.conclusion !== "success";
  const body = noteBody(
    paragraphs(
      `**${check.name}** of ${sha}: ${plainText(check.output.title)} ([details](${detailsUrl}))`,
      blocksMerge ? check.output.summary : "",
      `${plainText(obstacle)} This thread stands in for the status${blocksMerge ? ", and stays open until the review passes" : ""}.`,
    ),
    KEY,
  );
  const find = async () => ownWithKey(project, await listNotes(project, request.iid), KEY);
  const isNeeded = blocksMerge && request.state === "opened";
  const note = isNeeded
    ? await ensureOnce({
        find,
        create: () => project.client.discussions.create(project.id, request.iid, body),
        remove: (double) => removeNote(project, request.iid, double),
      })
    : (await find())[0];
  if (note) await update(project, request, note, body, !blocksMerge);
}

/** For when the status is in a pipeline. A thread that has replies is kept, and resolved. */
export async function removeCheckThread(project: Project, request: MergeRequest): Promise<void> {
  const notes = await listNotes(project, request.iid);
  for (const note of await ownWithKey(project, notes, KEY)) {
    const hasReplies = notes.some((other) => other !== note && other.threadId === note.threadId);
    if (hasReplies) await update(project, request, note, noteBody("The check is now in the pipeline.", KEY), true);
    else await removeNote(project, request.iid, note).catch(nullIfNotFound);
  }
}

async function update(project: Project, { iid }: MergeRequest, note: Note, body: string, resolved: boolean) {
  if (note.body !== body) await editNote(project, iid, note, body);
  if (note.resolved !== resolved) await project.client.discussions.resolve(project.id, iid, note.threadId, resolved);
}

import { keyOf } from "../comment-body.ts";
import { ensureOnce } from "../ensure-once.ts";
import { nullIfNotFound } from "../errors.ts";
import type { OwnComment, Resolution } from "../types.ts";
import type { Project } from "./client.ts";
import {
  editNote,
  listNotes,
  listThreads,
  type Note,
  noteBody,
  ownWithKey,
  readThread,
  removeNote,
} from "./discussions.ts";
import { actorOf } from "./shapes.ts";

/** GitLab writes this note in English, in the same step that resolves an outdated thread. */
const OUTDATED = /^changed this (?:line|file) in /;
const MAX_OUTDATED_LAG_MS = 10_000;

/** A note in the conversation. One that exists keeps its body. */
export function ensureNote(project: Project, number: number, key: string, markdown: string): Promise<Note> {
  return ensureOnce({
    find: async () => ownWithKey(project, await listNotes(project, number), key),
    create: () => project.client.MergeRequestNotes.create(project.id, number, noteBody(markdown, key)),
    remove: (note) => removeNote(project, number, note),
  });
}

export async function ensureComment(project: Project, number: number, key: string, markdown: string): Promise<void> {
  const note = await ensureNote(project, number, `comment.${key}`, markdown);
  const body = noteBody(markdown, `comment.${key}`);
  if (note.body !== body) await editNote(project, number, note, body);
}

export async function listOwnComments(project: Project, number: number): Promise<OwnComment[]> {
  const ownId = await project.client.ownId();
  return (await listThreads(project, number)).flatMap(([note]) => {
    const marker = note?.author.id === ownId && !note.system ? keyOf(note.body) : null;
    if (!note || marker === null) return [];
    const edit = (markdown: string) => editNote(project, number, note, noteBody(markdown, marker));
    const key = marker.replace(/^(?:comment|thread\.[^.]+)\./, "");
    return { key, body: note.body, thread: note.position ? { id: note.threadId, edit } : null };
  });
}

export async function ensureReply(project: Project, number: number, threadId: string, key: string, markdown: string) {
  await ensureOnce({
    find: async () => ownWithKey(project, await readThread(project, number, threadId), `reply.${key}`),
    create: () =>
      project.client.MergeRequestDiscussions.addNote(project.id, number, threadId, noteBody(markdown, `reply.${key}`)),
    remove: (note) => removeNote(project, number, note),
  });
}

export async function isResolved(project: Project, number: number, threadId: string): Promise<boolean | null> {
  return (await firstNote(project, number, threadId))?.resolved ?? null;
}

export async function ensureResolved(project: Project, number: number, threadId: string, resolved: boolean) {
  const first = await firstNote(project, number, threadId);
  if (first?.author.id !== (await project.client.ownId()) || first.resolved === resolved) return;
  await project.client.MergeRequestDiscussions.resolve(project.id, number, threadId, resolved);
}

async function firstNote(project: Project, number: number, threadId: string): Promise<Note | undefined> {
  return (await readThread(project, number, threadId).catch(nullIfNotFound))?.[0];
}

export async function listResolutions(project: Project, number: number): Promise<Resolution[]> {
  return (await listThreads(project, number)).flatMap(([first, ...later]) => {
    if (!first?.resolved || !first.resolved_by || later.some((note) => showsResolutionByPush(first, note))) return [];
    const { threadId, resolved_by, resolved_at } = first;
    return { id: `${threadId}-${resolved_at?.getTime()}`, threadId, by: actorOf(resolved_by) };
  });
}

/** Under "resolve outdated threads" a push resolves a thread in the pusher's name, and the API has no field that says so. */
function showsResolutionByPush({ resolved_by, resolved_at }: Note, note: Note): boolean {
  if (!note.system || !OUTDATED.test(note.body) || note.author.id !== resolved_by?.id) return false;
  const lag = note.created_at.getTime() - (resolved_at ?? note.created_at).getTime();
  return lag >= 0 && lag <= MAX_OUTDATED_LAG_MS;
}

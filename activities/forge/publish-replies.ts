import { and, eq, notInArray } from "drizzle-orm";
import { fixEndingText, taskLink } from "../../domain/commands/replies.ts";
import { ACTIVE_STATES } from "../../domain/review/run.ts";
import { listCommandsIn, updateCommand } from "../../infra/db/commands.ts";
import { type CommandRow, commands } from "../../infra/db/schema/hosted.ts";
import { comments } from "../../infra/db/schema/postings.ts";
import { runs, tasks } from "../../infra/db/schema/tasks.ts";
import { nullIfNotFound } from "../../infra/forges/ensure-once.ts";
import { skipIfHopeless } from "../../infra/hosted/reaching-forge.ts";
import type { Publishing } from "./publishing.ts";

/** A thread is resolved or reopened only with a reply, so a person who folds or unfolds one is not fought. */
export async function publishThreads({ db, forge, pull }: Publishing): Promise<void> {
  const all = await db.select().from(comments).where(eq(comments.pullId, pull.id)).orderBy(comments.position);
  for (const reply of all.filter(({ inReplyTo, threadId }) => inReplyTo && !threadId)) {
    const root = all.find(({ id }) => id === reply.inReplyTo);
    if (!root?.threadId) continue;
    const { threadId, resolved } = root;
    await forge.ensureReply(pull.number, threadId, reply.id, reply.body).catch(skipIfHopeless);
    await forge.ensureResolved(pull.number, threadId, resolved).catch(skipIfHopeless);
    await db.update(comments).set({ threadId }).where(eq(comments.id, reply.id));
  }
}

export async function publishCommandReplies(publishing: Publishing): Promise<void> {
  const { db, pull } = publishing;
  for (const command of await listCommandsIn(db, pull, "answered")) {
    await replyTo(publishing, command, command.id, command.reply ?? "");
    await updateCommand(db, command.id, { state: "done" });
  }
}

/** Tells whoever asked for a fix on the forge how it ended, unless its commit on their branch does. */
export async function publishFixEndings(publishing: Publishing): Promise<void> {
  const { db, forge, repository, pull, publicUrl } = publishing;
  const ended = await db
    .select({ command: commands, run: runs, task: tasks })
    .from(tasks)
    .innerJoin(runs, and(eq(runs.taskId, tasks.id), notInArray(runs.state, ACTIVE_STATES)))
    .innerJoin(commands, and(eq(commands.id, runs.id), eq(commands.state, "done")))
    .where(and(eq(tasks.pullId, pull.id), eq(tasks.kind, "fix")));
  for (const { command, run, task } of ended) {
    const fixPull = task.fixPullNumber ? await forge.getPull(task.fixPullNumber).catch(nullIfNotFound) : null;
    const text = fixEndingText(run, taskLink(publicUrl, repository, task.number), fixPull?.url);
    if (text) await replyTo(publishing, command, `${command.id}.ending`, text);
    await updateCommand(db, command.id, { state: "followed up" });
  }
}

function replyTo({ forge, pull }: Publishing, { threadId }: CommandRow, key: string, text: string): Promise<void> {
  const posting = threadId
    ? forge.ensureReply(pull.number, threadId, key, text)
    : forge.ensureComment(pull.number, key, text);
  return posting.catch(skipIfHopeless);
}

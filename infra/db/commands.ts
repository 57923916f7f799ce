import { and, eq, inArray, isNotNull, notInArray, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { ACTIVE_STATES } from "../../domain/run.ts";
import type { Db } from "./database.ts";
import { type CommandRow, commands } from "./schema/hosted.ts";
import { intents, type Pull } from "./schema/pulls.ts";
import { runs, tasks } from "./schema/tasks.ts";

/** In the order written. Forges keep whole seconds, and count their comments' ids up. */
function listCommands(db: Db, pull: Pull, which: SQL): Promise<CommandRow[]> {
  return db
    .select()
    .from(commands)
    .where(and(eq(commands.repositoryId, pull.repositoryId), eq(commands.pullNumber, pull.number), which))
    .orderBy(commands.writtenAt, sql`length(${commands.key})`, commands.key);
}

export function listCommandsInState(db: Db, pull: Pull, state: CommandRow["state"]): Promise<CommandRow[]> {
  return listCommands(db, pull, eq(commands.state, state));
}

/** Of `pause` and `resume`, the one that was written last counts, in whatever order they arrived. */
export async function isPausedByCommand(db: Db, pull: Pull): Promise<boolean> {
  const written = await listCommands(db, pull, sql`${commands.command} ->> 'name' in ('pause', 'resume')`);
  return written.at(-1)?.command?.name === "pause";
}

export async function isCommand(db: Db, id: string): Promise<boolean> {
  return (await db.$count(commands, eq(commands.id, id))) > 0;
}

export async function updateCommand(db: Db, id: string, values: Partial<CommandRow>): Promise<void> {
  await db.update(commands).set(values).where(eq(commands.id, id));
}

/** Whether an earlier question in the command's thread was told of a limit. */
export async function wasRefusedInThread(db: Db, pull: Pull, { threadId }: CommandRow): Promise<boolean> {
  const refusals = await listCommands(
    db,
    pull,
    sql`${commands.threadId} = ${threadId} and ${commands.command} ->> 'name' = 'question' and ${commands.reply} is not null
      and ${commands.id} in (select ${intents.id} from ${intents} where ${intents.answer} -> 'denied' ->> 'code' = 'limit_reached')`,
  );
  return refusals.length > 0;
}

const awaitsFollowUp = ({ repositoryId, number }: Pull) =>
  and(eq(commands.repositoryId, repositoryId), eq(commands.pullNumber, number), eq(commands.state, "done"));

/**
 * The commands whose fix or answer has ended, and that have not yet been followed up. A fix that no command started
 * counts for the command that approved it.
 */
export function listEndedRunCommands(db: Db, pull: Pull) {
  const starter = alias(commands, "starter");
  const approver = sql`case when (${runs.decision} -> 'approved')::boolean then (${runs.decision} ->> 'commandId')::uuid end`;
  return db
    .select({ command: commands, run: runs, task: tasks })
    .from(tasks)
    .innerJoin(runs, and(eq(runs.taskId, tasks.id), notInArray(runs.state, ACTIVE_STATES)))
    .leftJoin(starter, eq(starter.id, runs.id))
    .innerJoin(commands, and(eq(commands.id, sql`coalesce(${starter.id}, ${approver})`), awaitsFollowUp(pull)))
    .where(and(eq(tasks.pullId, pull.id), inArray(tasks.kind, ["fix", "answer"])))
    .orderBy(runs.createdAt);
}

/** The `reject` commands whose further attempt was denied, and that have not yet been followed up. */
export function listRefusedRetries(db: Db, pull: Pull) {
  const message = sql<string>`${intents.answer} -> 'denied' ->> 'message'`;
  return db
    .select({ command: commands, message })
    .from(commands)
    .innerJoin(intents, eq(intents.id, commands.id))
    .where(and(awaitsFollowUp(pull), sql`${commands.command} ->> 'name' = 'reject'`, isNotNull(message)));
}

import { and, eq, notInArray, type SQL, sql } from "drizzle-orm";
import { ACTIVE_STATES } from "../../domain/run.ts";
import type { Db } from "./database.ts";
import { type CommandRow, commands } from "./schema/hosted.ts";
import type { Pull } from "./schema/pulls.ts";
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

export async function updateCommand(db: Db, id: string, values: Partial<CommandRow>): Promise<void> {
  await db.update(commands).set(values).where(eq(commands.id, id));
}

/** The commands whose fix has ended, and that have not yet been followed up. */
export function listEndedFixCommands(db: Db, pullId: string) {
  return db
    .select({ command: commands, run: runs, task: tasks })
    .from(tasks)
    .innerJoin(runs, and(eq(runs.taskId, tasks.id), notInArray(runs.state, ACTIVE_STATES)))
    .innerJoin(commands, and(eq(commands.id, runs.id), eq(commands.state, "done")))
    .where(and(eq(tasks.pullId, pullId), eq(tasks.kind, "fix")));
}

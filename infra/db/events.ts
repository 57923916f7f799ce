import { asc, eq } from "drizzle-orm";
import { withoutSecrets } from "../../domain/analyzers/without-secrets.ts";
import type { NewEvent } from "../../domain/events.ts";
import { storable } from "../../domain/markdown/characters.ts";
import { type Db, only } from "./database.ts";
import { type EventRow, events } from "./schema/events.ts";
import type { Pull } from "./schema/pulls.ts";
import { repositories } from "./schema/repositories.ts";

/** Call it in the transaction that makes the change, so that neither is stored without the other. */
export async function recordEvent(db: Db, event: NewEvent & { pullId?: string }): Promise<void> {
  // Who did what is never redacted: a name can look like a token, or be the password in a reason.
  const values = await withoutSecrets({ before: event.before, after: event.after });
  await db.insert(events).values({ ...event, ...values, target: storable(event.target) });
}

/** Records an event that is also shown on the pull request's timeline. */
export async function recordPullEvent(db: Db, pull: Pull, event: Omit<NewEvent, "target">): Promise<void> {
  const { owner, name } = only(await db.select().from(repositories).where(eq(repositories.id, pull.repositoryId)));
  await recordEvent(db, { ...event, target: `${owner}/${name}#${pull.number}`, pullId: pull.id });
}

export function listPullEvents(db: Db, pullId: string): Promise<EventRow[]> {
  return db.select().from(events).where(eq(events.pullId, pullId)).orderBy(asc(events.id));
}

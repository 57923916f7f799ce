import { and, desc, eq, notInArray, or, sql } from "drizzle-orm";
import { type EventAction, ROUTINE_ACTIONS } from "../../../domain/events.ts";
import type { Db } from "../database.ts";
import { events } from "../schema/events.ts";
import { before, type PageRequest, pageOf } from "./page.ts";

export interface EventFilter {
  actor?: string;
  action?: EventAction;
  target?: string;
}

/**
 * Newest first. A repository as the target takes in its pull requests and tasks. Routine events are listed only for their
 * action, or for one pull request.
 */
export function pageOfEvents(db: Db, { actor, action, target, ...page }: EventFilter & PageRequest<number>) {
  const name = sql`lower(${events.target})`;
  const isWithin = (separator: string) => sql`starts_with(${name}, lower(${target + separator}))`;
  const query = db
    .select()
    .from(events)
    .where(
      and(
        actor ? sql`lower(${events.actor}) = lower(${actor})` : undefined,
        action && eq(events.action, action),
        action || target?.includes("#") ? undefined : notInArray(events.action, ROUTINE_ACTIONS),
        target ? or(sql`${name} = lower(${target})`, isWithin("#"), isWithin("/")) : undefined,
        before(events.id, page),
      ),
    )
    .orderBy(desc(events.id));
  return pageOf(query, page, (row) => row.id);
}

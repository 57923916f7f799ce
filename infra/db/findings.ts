import { and, eq, gte, isNull, or, sql } from "drizzle-orm";
import type { DismissalNote, Finding } from "../../domain/findings/types.ts";
import type { Db } from "./database.ts";
import { comments } from "./schema/postings.ts";
import { findings } from "./schema/pulls.ts";

export async function listFindings(db: Db, pullId: string): Promise<Finding[]> {
  const rows = await db.select().from(findings).where(eq(findings.pullId, pullId)).orderBy(findings.number);
  return rows.map(({ content, number, state, commentId, fixedIn, dismissedBy: by, ...row }) => ({
    ...content,
    id: `F${number}`,
    state,
    commentId,
    ...(fixedIn && { fixedIn }),
    ...(by && { dismissals: [{ by, reason: row.dismissalReason }, ...row.laterDismissals] }),
  }));
}

export async function saveFindings(db: Db, pullId: string, list: Finding[]): Promise<void> {
  if (list.length === 0) return;
  const rows = list.map(({ id, state, commentId, fixedIn, dismissals: _, ...content }) => ({
    pullId,
    number: Number(id.slice(1)),
    state,
    commentId,
    fixedIn,
    content,
  }));
  await db
    .insert(findings)
    .values(rows)
    .onConflictDoUpdate({
      target: [findings.pullId, findings.number],
      set: {
        state: sql`excluded.state`,
        commentId: sql`excluded.comment_id`,
        fixedIn: sql`excluded.fixed_in`,
        content: sql`excluded.content`,
      },
    });
}

/** With no note, the finding is open. */
export async function saveDismissals(db: Db, pullId: string, id: string, notes: DismissalNote[]): Promise<void> {
  const [first, ...laterDismissals] = notes;
  await db
    .update(findings)
    .set({
      state: first ? "dismissed" : "open",
      dismissedBy: first?.by ?? null,
      dismissalReason: first?.reason ?? null,
      laterDismissals,
    })
    .where(and(eq(findings.pullId, pullId), eq(findings.number, Number(id.slice(1)))));
}

/** The finding whose comment began this thread on the forge. */
export async function findFindingByThread(db: Db, pullId: string, threadId: string): Promise<Finding | undefined> {
  const [root] = await db
    .select()
    .from(comments)
    .where(and(eq(comments.pullId, pullId), eq(comments.threadId, threadId), isNull(comments.inReplyTo)));
  return root && (await listFindings(db, pullId)).find(({ commentId }) => commentId === root.id);
}

/** Whether an open finding is blocking, or was first reported since then. */
export async function hasBlockingOrNewFinding(db: Db, pullId: string, since: Date): Promise<boolean> {
  const matters = or(sql`${findings.content} ->> 'severity' = 'blocking'`, gte(findings.createdAt, since));
  return (await db.$count(findings, and(eq(findings.pullId, pullId), eq(findings.state, "open"), matters))) > 0;
}

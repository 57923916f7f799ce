import { eq, sql } from "drizzle-orm";
import type { Finding } from "../../domain/findings/types.ts";
import type { Db } from "./database.ts";
import { findings } from "./schema/pulls.ts";

export async function listFindings(db: Db, pullId: string): Promise<Finding[]> {
  const rows = await db.select().from(findings).where(eq(findings.pullId, pullId)).orderBy(findings.number);
  return rows.map(({ content, number, state, commentId }) => ({ ...content, id: `F${number}`, state, commentId }));
}

export async function saveFindings(db: Db, pullId: string, list: Finding[]): Promise<void> {
  if (list.length === 0) return;
  const rows = list.map(({ id, state, commentId, ...content }) => ({
    pullId,
    number: Number(id.slice(1)),
    state,
    commentId,
    content,
  }));
  await db
    .insert(findings)
    .values(rows)
    .onConflictDoUpdate({
      target: [findings.pullId, findings.number],
      set: { state: sql`excluded.state`, commentId: sql`excluded.comment_id`, content: sql`excluded.content` },
    });
}

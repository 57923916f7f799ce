import { and, count, desc, eq, gte, isNotNull, lte, sql } from "drizzle-orm";
import type { FindingState } from "../../../domain/findings/types.ts";
import type { Db } from "../database.ts";
import { findings, pulls } from "../schema/pulls.ts";
import { runData, runs, transcript } from "../schema/tasks.ts";
import { before } from "./page.ts";

const TAIL_ENTRIES = 300;
const TAIL_BYTES = 24_000;

export async function findLastReview(db: Db, taskId: string, headSha: string) {
  const [row] = await db
    .select({ summary: runs.summary, result: runData.result })
    .from(runs)
    .innerJoin(runData, eq(runData.runId, runs.id))
    .where(and(eq(runs.taskId, taskId), eq(runs.headSha, headSha), isNotNull(runData.result)))
    .orderBy(desc(runs.number))
    .limit(1);
  return row?.result ? { summary: row.summary, result: row.result } : null;
}

export async function findingCounts(db: Db, repositoryId: string): Promise<Record<FindingState | "ignored", number>> {
  const isIgnored = sql`${findings.state} = 'open' and ${pulls.state} = 'closed'`;
  const state = sql<string>`case when ${isIgnored} then 'ignored' else ${findings.state} end`;
  const rows = await db
    .select({ state, count: count() })
    .from(findings)
    .innerJoin(pulls, eq(pulls.id, findings.pullId))
    .where(eq(pulls.repositoryId, repositoryId))
    .groupBy(state);
  const counted = Object.fromEntries(rows.map((row) => [row.state, row.count]));
  return { open: 0, fixed: 0, dismissed: 0, ignored: 0, ...counted };
}

/** The last screenfuls before the entry `cursor`. Sizes are read first, so that the rest stays in the database. */
export async function transcriptTail(db: Db, runId: string, cursor?: number) {
  const ofRun = eq(transcript.runId, runId);
  const sizes = await db
    .select({ id: transcript.id, bytes: sql<number>`octet_length(${transcript.text})` })
    .from(transcript)
    .where(and(ofRun, before(transcript.id, { cursor, limit: TAIL_ENTRIES })))
    .orderBy(desc(transcript.id))
    .limit(TAIL_ENTRIES + 1);
  let held = 0;
  const taken = sizes.slice(0, TAIL_ENTRIES).filter(({ bytes }) => {
    held += bytes;
    return held - bytes < TAIL_BYTES;
  });
  const [first, last] = [taken.at(-1)?.id ?? 0, taken[0]?.id ?? 0];
  const entries = await db
    .select({ id: transcript.id, stream: transcript.stream, text: transcript.text })
    .from(transcript)
    .where(and(ofRun, gte(transcript.id, first), lte(transcript.id, last)))
    .orderBy(transcript.id);
  return { entries, earlier: taken.length < sizes.length ? first : null };
}

import { eq, sql } from "drizzle-orm";
import { withoutNul } from "../../domain/diff/text.ts";
import type { TranscriptEntry } from "../../domain/report.ts";
import type { Db } from "./database.ts";
import { runs, transcript } from "./schema/tasks.ts";

type Stream = TranscriptEntry["stream"];

const FLUSH_MS = 250;
const ENTRY_CHARACTERS = 16_000;
const ROWS_PER_INSERT = 1000;

/** Saves a run's output in batches, in order. */
export class TranscriptWriter {
  private pending: { runId: string; stream: Stream; text: string }[] = [];
  private saving: Promise<void> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly db: Db,
    private readonly runId: string,
    private readonly onError: (error: unknown) => void,
  ) {}

  write(stream: Stream, text: string): void {
    const last = this.pending.at(-1);
    if (last?.stream === stream && last.text.length < ENTRY_CHARACTERS) last.text += withoutNul(text);
    else this.pending.push({ runId: this.runId, stream, text: withoutNul(text) });
    this.timer ??= setTimeout(() => void this.flush(), FLUSH_MS);
  }

  /** Never rejects: a lost line of transcript must not cost a paid review. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    while (this.pending.length > 0) {
      const rows = this.pending.splice(0, ROWS_PER_INSERT);
      this.saving = this.saving.then(() => this.save(rows)).then(() => {}, this.onError);
    }
    return this.saving;
  }

  /** Jails that run side by side take turns, or a live reader could pass an id that is still to be committed. */
  private save(rows: (typeof transcript.$inferInsert)[]): Promise<void> {
    return this.db.transaction(async (tx) => {
      await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended(${`transcript ${this.runId}`}, 0))`);
      await tx.insert(transcript).values(rows);
    });
  }
}

export function runTranscript(db: Db, runId: string): Promise<TranscriptEntry[]> {
  return db
    .select({ run: runs.number, stream: transcript.stream, text: transcript.text })
    .from(transcript)
    .innerJoin(runs, eq(runs.id, transcript.runId))
    .where(eq(transcript.runId, runId))
    .orderBy(transcript.id);
}

/** Adds a line of Assay's own to a run's transcript. */
export async function addSystemLine(db: Db, runId: string, line: string): Promise<void> {
  await db.insert(transcript).values({ runId, stream: "system", text: `${line}\n` });
}

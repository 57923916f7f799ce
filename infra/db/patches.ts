import { setImmediate as pause } from "node:timers/promises";
import { and, eq, inArray, sql } from "drizzle-orm";
import { isPlainUtf8 } from "../../domain/diff/text.ts";
import { MAX_FIX_BYTES } from "../../domain/fix/patch-size.ts";
import { patchText } from "../../domain/fix/patch-text.ts";
import type { Db } from "./database.ts";
import { isLatestAttempt, outcomePart } from "./run-data.ts";
import { outcomes } from "./schema/tasks.ts";

/** A multiple of 4, so that each piece of base64 decodes alone. */
const PIECE_CHARACTERS = 256 * 1024;
/** PostgreSQL unpacks the whole patch for each query, and the service holds what one query gives. */
const PIECES_PER_QUERY = { quick: 128, frugal: 16 };

const base64 = sql`${outcomes.outcome} -> 'fix' ->> 'patch'`;
const ofRuns = (runIds: string[]) => and(inArray(outcomes.runId, runIds), eq(outcomePart, "fix"), isLatestAttempt);

/** A run's patch, byte for byte, a piece at a time. Nothing if it has none. */
export async function* patchPieces(db: Db, runId: string, pace: keyof typeof PIECES_PER_QUERY): AsyncGenerator<Buffer> {
  const span = PIECES_PER_QUERY[pace] * PIECE_CHARACTERS;
  for (let first = 1; ; first += span) {
    // As bytes, since cutting text means counting its characters from the start.
    const { rows } = await db.execute<{ piece: string }>(sql`
      with patch as materialized (select convert_to(${base64}, 'UTF8') as bytes from ${outcomes} where ${ofRuns([runId])})
      select encode(substr(bytes, at, ${PIECE_CHARACTERS}::int), 'escape') as piece
      from patch, generate_series(${first}::int, least(length(bytes), ${first + span - 1}::int), ${PIECE_CHARACTERS}::int) at
      where bytes is not null order by at`);
    for (const { piece } of rows) {
      yield Buffer.from(piece, "base64");
      await pause();
    }
    if (rows.length < PIECES_PER_QUERY[pace]) return;
  }
}

async function readPatch(db: Db, runId: string): Promise<Buffer> {
  const pieces: Buffer[] = [];
  for await (const piece of patchPieces(db, runId, "quick")) pieces.push(piece);
  return Buffer.concat(pieces);
}

/** To be read, not applied. Null if the run has none. */
export async function findPatch(db: Db, runId: string): Promise<string | null> {
  return patchText(await readPatch(db, runId)) || null;
}

/** In bytes. A run with no patch is left out. */
export async function patchSizes(db: Db, runIds: string[]): Promise<Map<string, number>> {
  const bytes = sql<number | null>`octet_length(rtrim(${base64}, '=')) * 3 / 4`;
  const rows = await db.select({ runId: outcomes.runId, bytes }).from(outcomes).where(ofRuns(runIds));
  return new Map(rows.flatMap(({ runId, bytes }) => (bytes ? [[runId, bytes]] : [])));
}

/** Each run's patch and its size. The last patch is always read, and earlier ones only up to one fix's worth in all. */
export async function latestPatches(db: Db, runIds: string[]) {
  const sizes = await patchSizes(db, runIds);
  const patches = new Map<string, { patch: string | null; patchBytes: number; isPatchExact?: boolean }>();
  let held = 0;
  for (const runId of runIds.toReversed()) {
    const patchBytes = sizes.get(runId) ?? 0;
    const isRead = patchBytes > 0 && (held === 0 || held + patchBytes <= MAX_FIX_BYTES);
    if (isRead) held += patchBytes;
    const bytes = isRead ? await readPatch(db, runId) : null;
    patches.set(runId, {
      patch: bytes && patchText(bytes),
      patchBytes,
      ...(bytes && { isPatchExact: isPlainUtf8(bytes) }),
    });
  }
  return patches;
}

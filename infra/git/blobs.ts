import { asInput } from "./git.ts";
import type { Mirror } from "./mirror.ts";

export interface Blob {
  /** Only the start, when `isCut`. */
  bytes: Buffer;
  isCut: boolean;
}

export const MAX_FILE_BYTES = 8 * 1024 * 1024;
const MAX_DISCARDED_BYTES = 1_000_000;

/** Yields the blobs in order, one at a time, from one git process. */
export async function* blobsOf(mirror: Mirror, wanted: { oid: string; maxBytes: number }[]): AsyncGenerator<Blob> {
  let done = 0;
  while (done < wanted.length) {
    const input = asInput(wanted.slice(done).map(({ oid }) => oid));
    let chunks: Buffer[] = [];
    let held = 0;
    let needed = 0;
    reading: for await (const chunk of mirror.stream(["cat-file", "--batch"], { input })) {
      chunks.push(chunk);
      held += chunk.length;
      if (held < needed) continue;
      let rest = Buffer.concat(chunks);
      needed = 0;
      for (let start = rest.indexOf("\n") + 1; start > 0; start = rest.indexOf("\n") + 1) {
        const header = rest.toString("latin1", 0, start - 1);
        const size = Number(header.split(" ")[2]);
        if (Number.isNaN(size)) {
          await mirror.heal();
          throw new Error(`git cat-file answered: ${header}`);
        }
        const kept = Math.min(size, wanted[done]?.maxBytes ?? 0);
        // Starting git again is quicker than waiting for the rest of a huge file.
        const isAbandoned = size - kept > MAX_DISCARDED_BYTES;
        const end = start + (isAbandoned ? kept : size);
        if (rest.length <= end) {
          needed = end + 1;
          break;
        }
        yield { bytes: rest.subarray(start, start + kept), isCut: kept < size };
        done++;
        if (isAbandoned) break reading;
        rest = rest.subarray(end + 1);
      }
      chunks = [rest];
      held = rest.length;
    }
  }
}

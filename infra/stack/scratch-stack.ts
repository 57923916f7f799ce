import { join } from "node:path";
import type { OnProgress } from "./install/installer.ts";
import { startPostgres } from "./postgres.ts";
import { makeScratch, removeScratch, takeSlot } from "./scratch-folder.ts";
import { bothStarted, onlyOnce } from "./service.ts";
import { startTemporal } from "./temporal.ts";

export interface ScratchStack {
  databaseUrl: string;
  temporalAddress: string;
  /** Whether the machine's other users are kept out of Temporal. */
  isPrivate: boolean;
  /** Private and empty. It is removed at the stop, or at the next start after a kill. */
  scratchFolder: string;
  /** Resolves with a message if a service dies by itself. */
  ended: Promise<string>;
  stop(): Promise<void>;
}

/** PostgreSQL and Temporal for one command. Temporal keeps nothing, so a killed command's work never resumes. */
export async function startScratchStack(
  home: string,
  progress: OnProgress,
  signal?: AbortSignal,
): Promise<ScratchStack> {
  const { slot, lock } = await takeSlot(home);
  try {
    const scratchFolder = await makeScratch(slot);
    const options = { durable: false, progress, signal };
    const [temporal, postgres] = await bothStarted(
      startTemporal({ ...options, folder: join(slot, "temporal") }),
      startPostgres({ ...options, folder: join(slot, "postgres") }),
    );
    return {
      databaseUrl: postgres.url,
      temporalAddress: temporal.address,
      isPrivate: temporal.isPrivate,
      scratchFolder,
      ended: Promise.race([temporal.ended, postgres.ended]),
      stop: onlyOnce(async () => {
        // Scratch files that cannot be removed now are tried again by the next start.
        await Promise.allSettled([temporal.stop(), postgres.stop(), removeScratch(slot)]);
        lock.release();
      }),
    };
  } catch (error) {
    lock.release();
    throw error;
  }
}

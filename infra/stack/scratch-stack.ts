import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../../domain/errors.ts";
import { ensurePrivateFolder } from "../system/home.ts";
import type { OnProgress } from "./install/installer.ts";
import { type Lock, tryLock } from "./lock.ts";
import { startPostgres } from "./postgres.ts";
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

const SLOTS = 64;

async function takeSlot(home: string): Promise<{ slot: string; lock: Lock }> {
  for (let number = 1; number <= SLOTS; number++) {
    const slot = ensurePrivateFolder(home, "slots", String(number));
    const lock = await tryLock(slot);
    if (lock) return { slot, lock };
  }
  throw new UserError(`${SLOTS} commands are already using ${home}. Wait for one to end, or set another ASSAY_HOME.`);
}

/** PostgreSQL and Temporal for one command. Temporal keeps nothing, so a killed command's work never resumes. */
export async function startScratchStack(
  home: string,
  progress: OnProgress,
  signal?: AbortSignal,
): Promise<ScratchStack> {
  const { slot, lock } = await takeSlot(home);
  const scratchFolder = join(slot, "scratch");
  const removeScratch = () => rm(scratchFolder, { recursive: true, force: true, maxRetries: 3 });
  try {
    await removeScratch();
    await mkdir(scratchFolder, { mode: 0o700 });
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
        await Promise.allSettled([temporal.stop(), postgres.stop(), removeScratch()]);
        lock.release();
      }),
    };
  } catch (error) {
    lock.release();
    throw error;
  }
}

import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../../domain/errors.ts";
import { ensurePrivateFolder } from "../system/home.ts";
import { type Lock, tryLock } from "./lock.ts";

const SLOTS = 64;

const scratchIn = (slot: string) => join(slot, "scratch");

/** Locks the first of a home's folders of this kind that no other command holds. */
export async function takeSlot(home: string, prefix = ""): Promise<{ slot: string; lock: Lock }> {
  for (let number = 1; number <= SLOTS; number++) {
    const slot = ensurePrivateFolder(home, "slots", `${prefix}${number}`);
    const lock = await tryLock(slot);
    if (lock) return { slot, lock };
  }
  throw new UserError(`${SLOTS} commands are already using ${home}. Wait for one to end, or set another ASSAY_HOME.`);
}

/** Gives a slot a private, empty folder, in place of whatever a killed command left. */
export async function makeScratch(slot: string): Promise<string> {
  await removeScratch(slot);
  await mkdir(scratchIn(slot), { mode: 0o700 });
  return scratchIn(slot);
}

export const removeScratch = (slot: string) => rm(scratchIn(slot), { recursive: true, force: true, maxRetries: 3 });

/** Lends such a folder, with no server, and removes it afterwards. */
export async function withScratchFolder<Result>(home: string, use: (folder: string) => Promise<Result>) {
  const { slot, lock } = await takeSlot(home, "files-");
  try {
    return await use(await makeScratch(slot));
  } finally {
    await removeScratch(slot).catch(() => {});
    lock.release();
  }
}

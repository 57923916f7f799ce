import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { mkdir, open, readdir, rename, rm, utimes } from "node:fs/promises";
import { join } from "node:path";
import type { SetUpProblem } from "../../domain/environment/types.ts";
import { parseObject } from "../../domain/json.ts";
import { type Lock, takeLock, tryLock } from "../stack/lock.ts";
import { ignoreMissing, listIfPresent, orElse, readIfPresent, replaceFile } from "../system/files.ts";
import { ensurePrivateFolder } from "../system/home.ts";

/*
 * Each key has a folder, which is locked shared while it is in use and exclusively while it is dropped. It holds:
 *   layer-ID/   the finished layer. No ID comes twice, so what a path holds never changes.
 *   making/     locked by whoever runs the set-up, with the draft and the last failure.
 * The kernel releases the locks of a process that dies.
 */
const FOLDER = "environments";
const LAYER = "layer-";
const MAKING = "making";
const MIB = 1024 * 1024;

export interface LayerRequest {
  key: string;
  /** Fills an empty folder with plain files, or says why it could not. */
  make(folder: string): Promise<SetUpProblem | null>;
  /** Called if another asker is making it. */
  onWait?(): void;
  /** Ends the waiting. */
  signal: AbortSignal;
}

export type HeldLayer = ({ layer: string } | { problem: SetUpProblem }) & { release(): void };

/** The layers that set-ups made on this machine, shared by every process that has the same home. */
export class LayerStore {
  constructor(
    private readonly home: string,
    private readonly maxBytes: number,
  ) {}

  /** Finds or makes a layer, and keeps it until `release`. Of several askers one makes it, and all get its result. */
  async hold(request: LayerRequest): Promise<HeldLayer> {
    const { entry, lock } = await this.#enter(request);
    try {
      const found = findLayer(entry);
      const result = found ? { layer: found } : await this.#make(entry, request);
      await utimes(entry, new Date(), new Date());
      if (!found) await this.trim();
      return { ...result, release: lock.release };
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  /** Drops what was left unfinished or last used before `unusedSince`, then the least recently used until the rest fit. */
  async trim(unusedSince = new Date(0)): Promise<void> {
    const root = join(this.home, FOLDER);
    const entries = listIfPresent(root).map((name) => describeEntry(join(root, name)));
    let total = entries.reduce((sum, { bytes }) => sum + bytes, 0);
    for (const { entry, bytes, usedAt } of entries.sort((a, b) => a.usedAt - b.usedAt)) {
      const isWanted = bytes > 0 && total <= this.maxBytes && usedAt >= unusedSince.getTime();
      if (!isWanted && (await dropUnlessUsed(entry, usedAt))) total -= bytes;
    }
  }

  /** Drops the layers whose keys start with one of these. One that is in use is left for a later call. */
  async dropAll(keyPrefixes: string[]): Promise<void> {
    const root = join(this.home, FOLDER);
    for (const key of listIfPresent(root).filter((name) => keyPrefixes.some((prefix) => name.startsWith(prefix))))
      await dropUnlessUsed(join(root, key), lastUseOf(join(root, key)));
  }

  /** The folder may be dropped between being made and being locked. */
  async #enter({ key, signal }: LayerRequest): Promise<{ entry: string; lock: Lock }> {
    for (;;) {
      const entry = join(ensurePrivateFolder(this.home, FOLDER), key);
      await mkdir(entry, { recursive: true, mode: 0o700 });
      const lock = await takeLock(entry, "shared", signal);
      if (lock) return { entry, lock };
    }
  }

  async #make(entry: string, { make, onWait, signal }: LayerRequest) {
    const making = join(entry, MAKING);
    const [draft, failure] = [join(making, "draft"), join(making, "failure.json")];
    const earlierFailure = readIfPresent(failure);
    await mkdir(making, { recursive: true });
    const free = await tryLock(making);
    if (!free) onWait?.();
    const lock = free ?? (await takeLock(making, "exclusive", signal));
    if (!lock) throw new Error(`${making} was removed while it was in use`);
    const removeDraft = () => rm(draft, { recursive: true, force: true });
    try {
      const made = findLayer(entry);
      if (made) return { layer: made };
      // Only a failure that came while this asker waited counts, so a later run tries again.
      const lastFailure = readIfPresent(failure);
      if (lastFailure && lastFailure !== earlierFailure)
        return { problem: parseObject(lastFailure)?.problem as SetUpProblem };
      await removeDraft();
      await mkdir(draft);
      const problem = (await make(draft)) ?? this.#checkSize(draft);
      if (!problem) return { layer: await publish(draft, entry) };
      await removeDraft();
      replaceFile(failure, JSON.stringify({ id: randomUUID(), problem }));
      return { problem };
    } finally {
      await removeDraft().finally(lock.release);
    }
  }

  #checkSize(layer: string): SetUpProblem | null {
    const bytes = sizeOf(layer);
    if (bytes <= this.maxBytes) return null;
    const [size, cap] = [bytes, this.maxBytes].map((each) => Math.ceil(each / MIB).toLocaleString("en-US"));
    return {
      reason: `The set-up installed ${size} MB, and ASSAY_ENVIRONMENTS_MB allows ${cap} in all. Raise it.`,
      log: "",
    };
  }
}

function findLayer(entry: string): string | undefined {
  const name = listIfPresent(entry).find((each) => each.startsWith(LAYER));
  return name && join(entry, name);
}

function sizeOf(layer: string): number {
  return listIfPresent(layer).reduce((sum, name) => sum + orElse(() => statSync(join(layer, name)).size, 0), 0);
}

const lastUseOf = (entry: string) => orElse(() => statSync(entry).mtimeMs, 0);

function describeEntry(entry: string) {
  const layer = findLayer(entry);
  return { entry, bytes: layer ? sizeOf(layer) : 0, usedAt: lastUseOf(entry) };
}

/** The files reach the disk before the name does, so that a loss of power leaves no half layer. */
async function publish(draft: string, entry: string): Promise<string> {
  for (const name of [...(await readdir(draft)), "."]) {
    const file = await open(join(draft, name));
    await file.sync().finally(() => file.close());
  }
  const layer = join(entry, `${LAYER}${randomUUID()}`);
  await rename(draft, layer);
  return layer;
}

/** False if it is in use, or has been since `usedAt`. */
async function dropUnlessUsed(entry: string, usedAt: number): Promise<boolean> {
  const lock = await tryLock(entry).catch(ignoreMissing);
  if (lock === undefined) return true;
  if (lock === null) return false;
  try {
    if (lastUseOf(entry) !== usedAt) return false;
    // First it stops being a layer, so that a crash leaves none with files missing.
    const layer = findLayer(entry);
    if (layer) await rename(layer, join(entry, `dropped-${randomUUID()}`));
    await rm(entry, { recursive: true, force: true });
    return true;
  } finally {
    lock.release();
  }
}

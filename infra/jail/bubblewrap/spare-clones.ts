import { rename } from "node:fs/promises";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { makeKeptWorkspace, removeWorkspace } from "./workspace.ts";

const MAX_SPARES = 8;
/** A run's next jail starts at once, unless the run has ended or moved to another worker. */
const LIFETIME_MS = 20_000;

interface Spare {
  workspace: string;
  bytes: number;
}

/** Clones that a jail could only read, and which are therefore as new. Each goes to one later jail. */
export class SpareClones {
  readonly #byKey = new LRUCache<string, Spare>({
    max: MAX_SPARES,
    ttl: LIFETIME_MS,
    ttlAutopurge: true,
    dispose: ({ workspace }, _key, reason) => void (reason === "delete" || discard(workspace)),
  });

  constructor(private readonly workspaces: string) {}

  /** Moves `clone` away. `bytes` is what it takes up. */
  async keep(key: string, clone: string, bytes: number): Promise<void> {
    const workspace = await makeKeptWorkspace(this.workspaces);
    await rename(clone, join(workspace, "clone")).then(
      () => this.#byKey.set(key, { workspace, bytes }),
      () => discard(workspace),
    );
  }

  /** Moves the spare onto the empty folder `clone`, and returns its bytes. Undefined if there is none. */
  async take(key: string, clone: string): Promise<number | undefined> {
    const spare = this.#byKey.get(key);
    if (!spare) return undefined;
    this.#byKey.delete(key);
    try {
      await rename(join(spare.workspace, "clone"), clone);
    } catch {
      return discard(spare.workspace);
    }
    await removeWorkspace(spare.workspace);
    return spare.bytes;
  }
}

/** What cannot be removed now is an orphan once this process has ended. */
const discard = (workspace: string) =>
  removeWorkspace(workspace).then(
    () => undefined,
    () => undefined,
  );

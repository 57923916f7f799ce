import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { KeyedQueue } from "../../system/keyed-queue.ts";
import type { CloneLayers } from "../jail.ts";
import { handOver } from "./hand-over.ts";
import { SYSTEM_PATH } from "./run-tool.ts";
import { makeWorkspace, removeWorkspace } from "./workspace.ts";

const MAX_KEPT = 4;
/** Well short of the ten days after which cleaners of temporary folders start to take files out. */
const LIFETIME_MS = 3 * 24 * 3600 * 1000;

/** A clone that no jail can write, to lie under a jail's own. */
export interface LowerLayer {
  folder: string;
  commit: string;
}

interface Kept extends LowerLayer {
  workspace: string;
  variant?: string;
  expiresAt: number;
  users: number;
}

/**
 * The lower layers of this process's jails, one for each large repository.
 * No other process uses them, so none needs a lock, and those of a killed process are orphans like any workspace.
 */
export class KeptCheckouts {
  /** By source, the last used last. */
  readonly #current = new Map<string, Kept>();
  readonly #onDisk = new Set<Kept>();
  readonly #choices = new KeyedQueue();
  #removesAtExit = false;

  constructor(
    private readonly workspaces: string,
    private readonly canOverlay: () => Promise<boolean>,
  ) {}

  /** `use` gets no layer when the clone has to be made whole. */
  async lend<T>(layers: CloneLayers | undefined, use: (lower?: LowerLayer) => Promise<T>): Promise<T> {
    const kept = layers && (await this.#choices.run(layers.source, () => this.#take(layers)));
    if (!kept) return use();
    try {
      return await use(kept);
    } catch (error) {
      // The layer may be what is broken, so the next try gets a new one.
      kept.expiresAt = 0;
      throw error;
    } finally {
      kept.users--;
      await this.removeUnwanted();
    }
  }

  async removeUnwanted(): Promise<void> {
    for (const [source, kept] of this.#current) {
      if (this.#current.size > MAX_KEPT || !isSound(kept) || !existsSync(source)) this.#current.delete(source);
    }
    for (const kept of this.#onDisk) {
      if (kept.users > 0 || [...this.#current.values()].includes(kept)) continue;
      this.#onDisk.delete(kept);
      await removeWorkspace(kept.workspace);
    }
  }

  async #take(layers: CloneLayers): Promise<Kept | undefined> {
    const { source } = layers;
    const last = this.#current.get(source);
    // It may have been removed while git was asked.
    const fits =
      last &&
      last.variant === layers.variant &&
      (await layers.canBuildOn(last.commit)) &&
      this.#onDisk.has(last) &&
      isSound(last);
    if (!fits && !((await layers.isWorthKeeping()) && (await this.canOverlay()))) return undefined;
    const kept = fits ? last : await this.#make(layers);
    if (!kept) return undefined;
    kept.users++;
    this.#onDisk.add(kept);
    this.#current.delete(source);
    this.#current.set(source, kept);
    return kept;
  }

  async #make(layers: CloneLayers): Promise<Kept | undefined> {
    const workspace = await makeWorkspace(this.workspaces);
    const folder = join(workspace, "kept");
    try {
      await layers.writeLower(folder);
      await handOver(folder);
    } catch {
      // The head may be sound where the base is not. If it is not, the whole clone fails and says why.
      await removeWorkspace(workspace);
      return undefined;
    }
    if (!this.#removesAtExit) process.once("exit", () => this.#removeAll());
    this.#removesAtExit = true;
    const { commit, variant } = layers;
    return { workspace, folder, commit, variant, expiresAt: Date.now() + LIFETIME_MS, users: 0 };
  }

  #removeAll(): void {
    spawnSync("rm", ["-rf", ...[...this.#onDisk].map(({ workspace }) => workspace)], { env: { PATH: SYSTEM_PATH } });
  }
}

function isSound({ expiresAt, folder }: Kept): boolean {
  return Date.now() < expiresAt && existsSync(join(folder, ".git", "index"));
}

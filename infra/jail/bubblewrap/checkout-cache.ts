import { existsSync } from "node:fs";
import { join } from "node:path";
import { KeyedQueue } from "../../system/keyed-queue.ts";
import type { CloneLayers, JailSpec } from "../jail.ts";
import { chownToJailUser } from "./jail-user.ts";
import { KEPT_LIFETIME_MS, makeKeptWorkspace, removeWorkspace } from "./workspace.ts";

const MAX_CACHED = 4;

/** A cached checkout, mounted read-only as the lower layer of a jail's clone. */
export interface LowerLayer {
  folder: string;
  commit: string;
}

interface CachedCheckout extends LowerLayer {
  workspace: string;
  variant?: string;
  expiresAt: number;
  users: number;
}

/**
 * This process's cached checkouts, one for each large repository.
 * No other process uses them, so none needs a lock, and those of a killed process are orphans like any workspace.
 */
export class CheckoutCache {
  /** By source, least recently used first. */
  readonly #current = new Map<string, CachedCheckout>();
  readonly #onDisk = new Set<CachedCheckout>();
  readonly #queue = new KeyedQueue();

  constructor(
    private readonly workspaces: string,
    private readonly canOverlay: () => Promise<boolean>,
  ) {}

  /** `use` gets no layer when the clone has to be made whole. */
  async withLayer<T>(
    { layers, signal }: Pick<JailSpec, "layers" | "signal">,
    use: (lower?: LowerLayer) => Promise<T>,
  ): Promise<T> {
    const cached = layers && (await this.#queue.run(layers.source, () => this.#take(layers, signal)));
    if (!cached) return use();
    try {
      return await use(cached);
    } catch (error) {
      // The layer may be what is broken, so the next try gets a new one.
      cached.expiresAt = 0;
      throw error;
    } finally {
      cached.users--;
      await this.evict();
    }
  }

  async evict(): Promise<void> {
    for (const [source, cached] of this.#current) {
      if (this.#current.size > MAX_CACHED || !isUsable(cached) || !existsSync(source)) this.#current.delete(source);
    }
    for (const cached of this.#onDisk) {
      if (cached.users > 0 || [...this.#current.values()].includes(cached)) continue;
      this.#onDisk.delete(cached);
      await removeWorkspace(cached.workspace);
    }
  }

  async #take(layers: CloneLayers, signal: AbortSignal): Promise<CachedCheckout | undefined> {
    const { source } = layers;
    const last = this.#current.get(source);
    // It may have been removed while git was asked.
    const fits =
      last &&
      last.variant === layers.variant &&
      (await layers.canBuildOn(last.commit)) &&
      this.#onDisk.has(last) &&
      isUsable(last);
    if (!fits && !((await layers.isWorthKeeping()) && (await this.canOverlay()))) return undefined;
    const cached = fits ? last : await this.#make(layers, signal);
    if (!cached) return undefined;
    cached.users++;
    this.#onDisk.add(cached);
    this.#current.delete(source);
    this.#current.set(source, cached);
    return cached;
  }

  async #make(layers: CloneLayers, signal: AbortSignal): Promise<CachedCheckout | undefined> {
    const workspace = await makeKeptWorkspace(this.workspaces);
    const folder = join(workspace, "kept");
    try {
      await layers.writeLower(folder, signal);
      await chownToJailUser(folder);
    } catch {
      // Only the base may be damaged. If the head is too, the full clone fails next and says why.
      await removeWorkspace(workspace);
      return undefined;
    }
    const { commit, variant } = layers;
    return { workspace, folder, commit, variant, expiresAt: Date.now() + KEPT_LIFETIME_MS, users: 0 };
  }
}

function isUsable({ expiresAt, folder }: CachedCheckout): boolean {
  return Date.now() < expiresAt && existsSync(join(folder, ".git", "index"));
}

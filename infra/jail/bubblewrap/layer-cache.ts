import { existsSync, statSync } from "node:fs";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import { orElse } from "../../system/files.ts";
import { KeyedQueue } from "../../system/keyed-queue.ts";
import { summaryPath } from "../layer-files.ts";
import { chownToJailUser } from "./jail-user.ts";
import type { Launch } from "./start-bubblewrap.ts";
import { unpackLayer } from "./unpack-layer.ts";
import { KEPT_LIFETIME_MS, makeKeptWorkspace, removeWorkspace, withWorkspace } from "./workspace.ts";

const MAX_CACHED = 4;

interface UnpackedLayer {
  layer: string;
  /** Holds `clone` and `home`. */
  workspace: string;
  version: string | undefined;
  expiresAt: number;
  users: number;
}

/** Tells a layer from one that was made again under the same path. Undefined once it is gone. */
function versionOf(layer: string): string | undefined {
  const stats = orElse(() => statSync(summaryPath(layer)), undefined);
  return stats && `${stats.ino} ${stats.mtimeMs}`;
}

function isUsable({ layer, workspace, version, expiresAt }: UnpackedLayer): boolean {
  return Date.now() < expiresAt && version === versionOf(layer) && existsSync(join(workspace, "clone"));
}

/**
 * This process's unpacked layers, which jails mount as the lowest part of an overlay.
 * They lie among the workspaces, where the jail's user can reach them, as it cannot in Assay's home.
 */
export class LayerCache {
  /** Least recently used first. */
  readonly #unpacked = new Set<UnpackedLayer>();
  readonly #queue = new KeyedQueue();

  constructor(
    private readonly workspaces: string,
    private readonly launch: Launch,
    private readonly canOverlay: () => Promise<boolean>,
  ) {}

  /** `use` gets no folder when the layer has to be unpacked for that jail alone. */
  async withUnpacked<T>(
    layer: string | undefined,
    signal: AbortSignal,
    use: (folder?: string) => Promise<T>,
  ): Promise<T> {
    if (!layer || !(await this.canOverlay())) return use();
    const unpacked = await this.#queue.run(layer, () => this.#take(layer, signal));
    if (!unpacked) return use();
    try {
      return await use(unpacked.workspace);
    } finally {
      unpacked.users--;
      await this.evict();
    }
  }

  async evict(): Promise<void> {
    const recent = [...this.#unpacked].filter(isUsable).slice(-MAX_CACHED);
    const dropped = [...this.#unpacked].filter((each) => each.users === 0 && !recent.includes(each));
    for (const each of dropped) this.#unpacked.delete(each);
    for (const { workspace } of dropped) await removeWorkspace(workspace);
  }

  async #take(layer: string, signal: AbortSignal): Promise<UnpackedLayer | undefined> {
    const found = [...this.#unpacked].find((each) => each.layer === layer && isUsable(each));
    const unpacked = found ?? (await this.#make(layer, signal));
    if (!unpacked) return undefined;
    unpacked.users++;
    this.#unpacked.delete(unpacked);
    this.#unpacked.add(unpacked);
    return unpacked;
  }

  #make(layer: string, signal: AbortSignal): Promise<UnpackedLayer | undefined> {
    const version = versionOf(layer);
    return withWorkspace(this.workspaces, async (draft) => {
      const bytesBefore = await chownToJailUser(join(draft, "writable"));
      // The jail's own attempt then fails too, and says why.
      if (await unpackLayer(draft, this.launch, { layer, bytesBefore, signal })) return undefined;
      const workspace = await makeKeptWorkspace(this.workspaces);
      for (const name of ["clone", "home"]) await rename(join(draft, "writable", name), join(workspace, name));
      return { layer, workspace, version, expiresAt: Date.now() + KEPT_LIFETIME_MS, users: 0 };
    });
  }
}

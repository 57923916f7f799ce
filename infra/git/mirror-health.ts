import { existsSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, UserError } from "../../domain/errors.ts";
import { passesFsck, rebuildMirror } from "./rebuild-mirror.ts";
import { type Remote, RemoteError } from "./remote.ts";

/** After a check that took longer than `ms`, a sound mirror is trusted for `times` as long. */
const SLOW_CHECK = { ms: 5000, times: 20 };
const GONE = /not our ref|unadvertised object|no such remote ref/;
const UNREACHABLE = /unable to (access|connect|look up)|read from remote|did not answer|Authentication|remote error/;

/** The mirror is damaged and cannot be healed yet. It is waited out and shown as a remote's outage is. */
export class MirrorError extends RemoteError {
  constructor(cause: unknown) {
    const message = `Assay's copy of the repository is damaged, and could not be fetched anew: ${messageOf(cause)}`;
    super(message, !(cause instanceof RemoteError) || cause.isOutage);
  }
}

/** The remote answered, and does not have the commit. */
export const isGone = (error: unknown) => error instanceof RemoteError && GONE.test(error.message);

/** Damage shows in too many ways to list, so only what plainly has another cause is ruled out. */
export function mayMeanDamage(error: unknown): boolean {
  if (!(error instanceof UserError)) return true;
  return error instanceof RemoteError && !isGone(error) && !UNREACHABLE.test(error.message);
}

/** Tracks whether a mirror is damaged, and rebuilds it from its remote. Each process has one for each mirror. */
export class MirrorHealth {
  /** Set from when damage is found until it is healed. */
  isDamaged = false;
  /** Until then, a command that fails is no reason to read the whole mirror again. */
  trustedUntil = 0;

  constructor(
    private readonly folder: string,
    public remote: () => Promise<Remote>,
  ) {}

  async rebuildIfDamaged(wanted: string[]): Promise<void> {
    try {
      // It is known to be damaged, so skip the slow check while the remote is still down.
      if (this.isDamaged) await (await this.remote()).findTip("HEAD");
      const started = Date.now();
      if (!this.isDamaged && started < this.trustedUntil) return;
      if (await passesFsck(this.folder)) {
        const took = Date.now() - started;
        this.trustedUntil = took > SLOW_CHECK.ms ? Date.now() + took * SLOW_CHECK.times : 0;
        return;
      }
      this.isDamaged = true;
      await rebuildMirror(this.folder, wanted, this.remote);
    } catch (error) {
      throw this.isDamaged ? new MirrorError(this.withoutPaths(error)) : error;
    }
  }

  /** Removes server paths from an error's message, which may end up in a check or on a page. */
  withoutPaths(error: unknown): unknown {
    const parent = dirname(this.folder);
    if (!(error instanceof Error)) return error;
    for (const path of existsSync(parent) ? [realpathSync(parent), parent] : [parent])
      if (error.message.includes(`${path}/`)) error.message = error.message.replaceAll(`${path}/`, "");
    return error;
  }
}

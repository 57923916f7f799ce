import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../domain/errors.ts";
import { shortSha } from "../../domain/wording.ts";
import type { PullTarget } from "../../infra/db/pulls.ts";
import { type Mirror, mirrorOf } from "../../infra/git/mirror.ts";
import { isGone, MirrorError } from "../../infra/git/mirror-health.ts";
import { RemoteError } from "../../infra/git/remote.ts";
import type { Services } from "../services.ts";
import { forgeOf } from "./forge-of.ts";
import { recordProblem } from "./remote-errors.ts";
import { restoreChange, saveChange } from "./saved-changes.ts";

/** A larger change goes on being saved after its page is sent. */
const MAX_SAVE_WAIT_MS = 1000;

export function goneError(sha: string): UserError {
  const message = `The remote no longer has commit ${shortSha(sha)} or its history, and Assay has no whole copy.`;
  return new UserError(`${message} To see it again, push that commit to any branch.`);
}

/** Runs `read` on a mirror that holds a pull request's head, and sees to it that what was read can be read again. */
export async function readHead<T>(
  services: Services,
  { repository, pull }: PullTarget,
  read: (mirror: Mirror) => Promise<T>,
): Promise<T> {
  const { db, log, config } = services;
  const open = () => mirrorOf(config.home, repository.id);
  const remote = async () => (await forgeOf(services, repository)).remote("read");

  async function attempt(): Promise<T> {
    const mirror = open();
    await mirror.ensureCommits([pull.headSha], remote);
    const result = await mirror.withHealing(() => read(mirror));
    const saving = saveChange(db, mirror, pull).catch((err) => log.warn({ err }, "A change could not be saved"));
    await Promise.race([saving, sleep(MAX_SAVE_WAIT_MS, undefined, { ref: false })]);
    return result;
  }

  try {
    return await attempt().catch(async (error) => {
      const isRefused = error instanceof RemoteError && !(error instanceof MirrorError);
      if (isRefused && (await restoreChange(db, open(), pull, remote))) return attempt();
      throw error;
    });
  } catch (error) {
    if (error instanceof MirrorError) await recordProblem(services, repository, error.message);
    throw isGone(error) ? goneError(pull.headSha) : error;
  }
}

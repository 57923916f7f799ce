import { UserError } from "../../domain/errors.ts";
import { getPullTarget, type PullTarget } from "../../infra/db/pulls.ts";
import { getForgeContext } from "../connections.ts";
import type { Services } from "../services.ts";
import { readPull, refreshPull } from "./refresh-pull.ts";
import { syncGitPulls } from "./sync-repository.ts";

/**
 * The pull request as its remote has it now, so that a request just after a push is about that push.
 * While the remote cannot be read it is the stored one, and the run waits for the remote as any other does.
 */
export async function syncPull(services: Services, target: PullTarget): Promise<PullTarget> {
  const { repository, pull } = target;
  if (!repository.enabled) return target;
  try {
    if (repository.forge !== "git") {
      const context = await getForgeContext(services, repository);
      await refreshPull(services, context, await readPull(services, context, pull.number));
    } else if (pull.state === "open") await syncGitPulls(services, repository, [pull]);
  } catch (err) {
    if (!(err instanceof UserError)) throw err;
    services.log.warn({ err, pullId: pull.id }, "The remote could not be read before a request");
  }
  return { repository, pull: (await getPullTarget(services.db, pull.id)).pull };
}

import { type Commit, isBareCommand } from "../../domain/review/change-intent.ts";
import type { PullTarget } from "../../infra/db/pulls.ts";
import { ForgeError } from "../../infra/forges/errors.ts";
import { getForgeContext, isPerson, namesOfAgent } from "../connections.ts";
import type { Services } from "../services.ts";
import { type Discussion, gatherDiscussion } from "./gather-discussion.ts";

/** Null on plain git, which has neither issues nor comments. */
export async function readDiscussion(
  services: Services,
  { repository, pull }: PullTarget,
  commits: Commit[],
): Promise<Discussion | null> {
  if (repository.forge === "git") return null;
  const context = await getForgeContext(services, repository);
  const names = namesOfAgent(context);
  return gatherDiscussion(pull, commits, {
    ...context,
    counts: ({ author, body }) => isPerson(context, author) && !isBareCommand(body, names),
    explain(err, what) {
      services.log.warn({ err, pullId: pull.id }, `${what} could not be read`);
      return err instanceof ForgeError ? err.message : "The service's log says why.";
    },
  });
}

import type { Repository } from "../../infra/db/schema/repositories.ts";
import { findUser } from "../../infra/db/users.ts";
import type { Forge } from "../../infra/forges/types.ts";
import { permissionOn } from "../access/permissions.ts";
import { getForgeContext } from "../connections.ts";
import type { Services } from "../services.ts";
import { gitRemote, openOwnPull } from "./git-pulls.ts";

export async function forgeOf(services: Services, repository: Repository): Promise<Forge> {
  return repository.forge === "git"
    ? gitForge(services, repository)
    : (await getForgeContext(services, repository)).forge;
}

/** Any plain remote. Its pull requests, people and postings are Assay's own. */
export function gitForge(services: Services, repository: Repository): Forge {
  return {
    remote: async () => gitRemote(services, repository),
    async permissionOf(login) {
      const user = await findUser(services.db, login);
      return user ? permissionOn(services, repository.id, user) : null;
    },
    // A plain remote says so only by refusing the push.
    isProtected: async () => false,
    ensurePull: (pull) => openOwnPull(services, repository, pull),
  };
}

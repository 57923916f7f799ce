import type { Repository } from "../../infra/db/schema/repositories.ts";
import { findUser } from "../../infra/db/users.ts";
import type { Forge } from "../../infra/forges/types.ts";
import { permissionOn } from "../access/permissions.ts";
import type { Services } from "../services.ts";
import { openOwnPull } from "./git-pulls.ts";
import { gitRemote } from "./git-remote.ts";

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

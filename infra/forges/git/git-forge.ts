import type { Repository } from "../../db/schema/repositories.ts";
import { findUser, permissionOn } from "../../db/users.ts";
import { openOwnPull } from "../../pulls/git-pulls.ts";
import type { Services } from "../../services.ts";
import type { Forge } from "../forge.ts";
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

import type { Repository } from "../db/schema/repositories.ts";
import { hostingOf } from "../hosted/connections.ts";
import type { Services } from "../services.ts";
import type { Forge } from "./forge.ts";
import { gitForge } from "./git/git-forge.ts";

export async function forgeOf(services: Services, repository: Repository): Promise<Forge> {
  return repository.forge === "git" ? gitForge(services, repository) : (await hostingOf(services, repository)).forge;
}

import type { Repository } from "../../infra/db/schema/repositories.ts";
import type { Forge } from "../../infra/forges/types.ts";
import { hostingOf } from "../connections.ts";
import type { Services } from "../services.ts";
import { gitForge } from "./git-forge.ts";

export async function forgeOf(services: Services, repository: Repository): Promise<Forge> {
  return repository.forge === "git" ? gitForge(services, repository) : (await hostingOf(services, repository)).forge;
}

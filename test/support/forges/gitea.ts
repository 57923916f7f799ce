import { repositories } from "../repository.ts";
import { addRepository, BOT } from "./gitea/repository.ts";
import { type GiteaOptions, startGitea } from "./gitea/server.ts";
import { Site } from "./gitea/site.ts";
import type { ForgeWorld } from "./world.ts";

/** The real Gitea. Our account's token has only the scopes that the docs ask for. */
export async function startGiteaWorld(options: GiteaOptions = {}): Promise<ForgeWorld & { site: Site }> {
  const { url, stop } = await startGitea(options);
  const site = new Site(url);
  const clones = repositories();
  let count = 0;
  return {
    kind: "gitea",
    lacks: { ranges: true, resolving: true },
    url,
    site,
    credentials: { token: await site.tokenOf(BOT) },
    botLogin: BOT,
    addRepository: () => addRepository(site, `project-${++count}`, clones.create()),
    close: () => stop().then(clones.remove),
  };
}

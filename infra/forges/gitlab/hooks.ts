import { z } from "zod";
import { ensureOnce } from "../ensure-once.ts";
import { ForgeError, isForgeError } from "../errors.ts";
import { ALL_PAGES, type Project } from "./client.ts";
import { id, read } from "./shapes.ts";

const hooks = z.array(z.object({ id, url: z.string() }));

const LOCAL_ADDRESS_FIX =
  "GitLab must be able to reach Assay. For a private address, allow it under Admin > Settings > Network > Outbound requests.";

export async function ensureWebhook({ client, id }: Project, url: string, token: string): Promise<void> {
  const settings = { token, mergeRequestsEvents: true, noteEvents: true, pipelineEvents: true, pushEvents: false };
  try {
    const hook = await ensureOnce({
      find: async () => (await read(hooks, client.hooks.all(id, ALL_PAGES))).filter((each) => each.url === url),
      create: () => client.hooks.add(id, url, settings),
      remove: (double) => client.hooks.remove(id, Number(double.id)),
    });
    // GitLab never shows a hook's secret, so there is nothing to compare.
    await client.hooks.edit(id, Number(hook.id), url, settings);
  } catch (error) {
    throw isForgeError(error, "rejected") ? new ForgeError("rejected", `${error.message} ${LOCAL_ADDRESS_FIX}`) : error;
  }
}

import { z } from "zod";
import { byId } from "../ensure-once.ts";
import { nullIfNotFound } from "../errors.ts";
import type { Repo } from "./client.ts";
import { Id } from "./shapes.ts";

const Hook = z.object({ id: Id, config: z.object({ url: z.string() }) });

/** A hook's secret can be neither read nor changed, so a new hook replaces the old, with no gap between them. */
export async function ensureHook({ client, path }: Repo, url: string, secret: string): Promise<void> {
  const created = await client.call("POST", `${path}/hooks`, Hook, {
    type: "gitea",
    active: true,
    // This takes in a pull request's pushes, comments, reviews and review requests.
    events: ["pull_request"],
    config: { url, secret, content_type: "json" },
  });
  for (const hook of await client.list(`${path}/hooks`, Hook.array())) {
    if (hook.config.url !== url || byId(hook, created) >= 0) continue;
    await client.send("DELETE", `${path}/hooks/${hook.id}`).catch(nullIfNotFound);
  }
}

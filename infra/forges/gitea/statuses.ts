import { z } from "zod";
import type { Conclusion } from "../../../domain/check.ts";
import { isOurStatusName, statusesToSet } from "../commit-statuses.ts";
import type { CheckPost } from "../types.ts";
import type { Repo } from "./client.ts";

const MAX_DESCRIPTION_LENGTH = 255;

/** `warning` would block a merge, which an advisory check must not. */
const STATES: Record<Conclusion, string> = {
  success: "success",
  neutral: "success",
  failure: "failure",
  action_required: "failure",
  cancelled: "error",
};

const Status = z.object({ context: z.string(), status: z.string(), description: z.string(), target_url: z.string() });
const Latest = z.object({ statuses: Status.array().nullable() }).transform(({ statuses }) => statuses ?? []);

export async function ensureStatus({ client, path }: Repo, post: CheckPost): Promise<void> {
  const { sha, detailsUrl: target_url } = post;
  const ours = (await client.list(`${path}/commits/${sha}/status`, Latest)).filter(({ context }) =>
    isOurStatusName(context),
  );
  const statuses = ours.map(({ context, status }) => ({ name: context, isSuccess: status === "success" }));
  for (const { name: context, conclusion, output } of statusesToSet(post.check, statuses)) {
    const state = conclusion ? STATES[conclusion] : "pending";
    const description = [...output.title].slice(0, MAX_DESCRIPTION_LENGTH).join("").trim();
    const now = ours.find((each) => each.context === context);
    if (now?.status === state && now.description === description && now.target_url === target_url) continue;
    await client.send("POST", `${path}/statuses/${sha}`, { context, state, description, target_url });
  }
}

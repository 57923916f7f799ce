import { z } from "zod";
import type { Conclusion } from "../../../domain/check.ts";
import type { CheckPost } from "../hosted.ts";
import type { Repo } from "./client.ts";

const LONGEST_DESCRIPTION = 255;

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

export async function ensureStatus({ client, path }: Repo, { sha, check, detailsUrl }: CheckPost): Promise<void> {
  const state = check.conclusion ? STATES[check.conclusion] : "pending";
  const description = [...check.output.title].slice(0, LONGEST_DESCRIPTION).join("").trim();
  const latest = await client.list(`${path}/commits/${sha}/status`, Latest);
  const standing = latest.find(({ context }) => context === check.name);
  if (standing?.status === state && standing.description === description && standing.target_url === detailsUrl) return;
  const status = { context: check.name, state, description, target_url: detailsUrl };
  await client.send("POST", `${path}/statuses/${sha}`, status);
}

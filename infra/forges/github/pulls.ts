import { z } from "zod";
import { isForgeError, nullIfNotFound } from "../errors.ts";
import type { ForgePull, NewPull } from "../types.ts";
import type { Installed } from "./app.ts";
import { Id, PullNumber, Sha, Text, User } from "./shapes.ts";

const PULLS = "/repos/{owner}/{repo}/pulls";

/** A deleted fork's `repo` is null. */
const End = z.object({ ref: z.string(), sha: Sha, repo: z.object({ id: Id }).nullable() });

const Pull = z.object({
  number: PullNumber,
  title: z.string(),
  body: Text,
  state: z.enum(["open", "closed"]),
  draft: z.boolean().default(false),
  user: User,
  head: End,
  base: End,
  html_url: z.string(),
});

export async function getPull(on: Installed, number: number): Promise<ForgePull> {
  const client = on.with({ pull_requests: "read" });
  const pull = await client.get(`GET ${PULLS}/{pull_number}`, { pull_number: number }, Pull);
  return forgePull(on, pull, await tipOf(on, pull.base.ref));
}

export async function listOpenPulls(on: Installed): Promise<ForgePull[]> {
  const pulls = await listOpen(on, { direction: "asc" });
  const tips = new Map<string, string | null>();
  for (const branch of new Set(pulls.map((pull) => pull.base.ref))) tips.set(branch, await tipOf(on, branch));
  return pulls.map((pull) => forgePull(on, pull, tips.get(pull.base.ref) ?? null));
}

export async function ensurePull(on: Installed, { head, base, title, body }: NewPull): Promise<number> {
  const find = async () => (await listOpen(on, { head: `${on.repository.owner}:${head}` })).find(isFromHead);
  const isFromHead = (pull: z.infer<typeof Pull>) =>
    pull.head.ref === head && pull.head.repo?.id === on.repository.forgeId;
  const client = on.with({ contents: "read", pull_requests: "write" });
  try {
    return ((await find()) ?? (await client.get(`POST ${PULLS}`, { head, base, title, body }, Pull))).number;
  } catch (error) {
    // GitHub refuses a second pull request for one head and base, so whoever lost a race finds the winner's.
    const raced = isForgeError(error, "rejected") && (await find());
    if (!raced) throw error;
    return raced.number;
  }
}

function listOpen(on: Installed, filter: Record<string, string>) {
  return on.with({ pull_requests: "read" }).list(`GET ${PULLS}`, { state: "open", ...filter }, z.array(Pull));
}

/** A pull request's own `base.sha` stays behind when the branch moves. */
async function tipOf(on: Installed, branch: string): Promise<string | null> {
  const Tip = z.object({ object: z.object({ sha: Sha }) }).transform((ref) => ref.object.sha);
  const client = on.with({ contents: "read" });
  return client.get("GET /repos/{owner}/{repo}/git/ref/{ref}", { ref: `heads/${branch}` }, Tip).catch(nullIfNotFound);
}

function forgePull(on: Installed, pull: z.infer<typeof Pull>, baseTip: string | null): ForgePull {
  const { number, title, body, state, draft, head, base } = pull;
  return {
    number,
    title,
    body,
    state,
    draft,
    author: pull.user,
    headRef: head.ref,
    headSha: head.sha,
    baseRef: base.ref,
    baseSha: baseTip ?? base.sha,
    isFork: head.repo?.id !== on.repository.forgeId,
    url: pull.html_url,
  };
}

import { z } from "zod";
import { findOrCreate } from "../ensure-once.ts";
import { nullIfNotFound } from "../errors.ts";
import type { ForgePull, NewPull } from "../types.ts";
import type { Repo } from "./repo.ts";
import { Id, PullNumber, Sha, Text, User } from "./shapes.ts";

const PULLS = "/repos/{owner}/{repo}/pulls";

/** A deleted fork's `repo` is null. */
const End = z.object({ ref: z.string(), sha: Sha, repo: z.object({ id: Id }).nullable() });

const Pull = z.object({
  number: PullNumber,
  title: z.string(),
  body: Text,
  state: z.enum(["open", "closed"]),
  merged: z.boolean().default(false),
  merged_by: z.object({ login: z.string() }).nullish(),
  draft: z.boolean().default(false),
  labels: z.array(z.object({ name: z.string() })).default([]),
  user: User,
  head: End,
  base: End,
  html_url: z.string(),
});

export async function getPull(repo: Repo, number: number): Promise<ForgePull> {
  const client = repo.client({ pull_requests: "read" });
  const pull = await client.get(`GET ${PULLS}/{pull_number}`, { pull_number: number }, Pull);
  return forgePull(repo, pull, await tipOf(repo, pull.base.ref));
}

export async function listOpenPulls(repo: Repo): Promise<ForgePull[]> {
  const pulls = await listOpen(repo, { direction: "asc" });
  const tips = new Map<string, string | null>();
  for (const branch of new Set(pulls.map((pull) => pull.base.ref))) tips.set(branch, await tipOf(repo, branch));
  return pulls.map((pull) => forgePull(repo, pull, tips.get(pull.base.ref) ?? null));
}

export async function ensurePull(repo: Repo, { head, base, title, body }: NewPull): Promise<number> {
  const find = async () => (await listOpen(repo, { head: `${repo.repository.owner}:${head}` })).find(isFromHead);
  const isFromHead = (pull: z.infer<typeof Pull>) =>
    pull.head.ref === head && pull.head.repo?.id === repo.repository.forgeId;
  const client = repo.client({ contents: "read", pull_requests: "write" });
  const create = () => client.get(`POST ${PULLS}`, { head, base, title, body }, Pull);
  return (await findOrCreate(find, create, "rejected")).number;
}

function listOpen(repo: Repo, filter: Record<string, string>) {
  return repo.client({ pull_requests: "read" }).list(`GET ${PULLS}`, { state: "open", ...filter }, z.array(Pull));
}

/** A pull request's own `base.sha` stays behind when the branch moves. */
async function tipOf(repo: Repo, branch: string): Promise<string | null> {
  const Tip = z.object({ object: z.object({ sha: Sha }) }).transform((ref) => ref.object.sha);
  const client = repo.client({ contents: "read" });
  return client.get("GET /repos/{owner}/{repo}/git/ref/{ref}", { ref: `heads/${branch}` }, Tip).catch(nullIfNotFound);
}

function forgePull(repo: Repo, pull: z.infer<typeof Pull>, baseTip: string | null): ForgePull {
  const { number, title, body, state, merged, draft, head, base } = pull;
  return {
    number,
    title,
    body,
    state,
    merged,
    mergedBy: pull.merged_by?.login,
    draft,
    labels: pull.labels.map(({ name }) => name),
    author: pull.user,
    headRef: head.ref,
    headSha: head.sha,
    baseRef: base.ref,
    baseSha: baseTip ?? base.sha,
    isFork: head.repo?.id !== repo.repository.forgeId,
    url: pull.html_url,
  };
}

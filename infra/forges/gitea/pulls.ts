import { z } from "zod";
import { findOrCreate } from "../ensure-once.ts";
import { nullIfNotFound } from "../errors.ts";
import type { ForgeIssue, ForgePull, NewPull } from "../types.ts";
import type { Repo } from "./client.ts";
import { User } from "./shapes.ts";

const End = z.object({ ref: z.string(), sha: z.string(), repo_id: z.int() });

const Pull = z
  .object({
    number: z.int(),
    title: z.string(),
    body: z.string(),
    state: z.enum(["open", "closed"]),
    merged: z.boolean().default(false),
    merged_by: z.object({ login: z.string() }).nullish(),
    draft: z.boolean(),
    labels: z.array(z.object({ name: z.string() })).nullish(),
    user: User,
    head: End,
    base: End,
    merge_base: z.string(),
    html_url: z.string(),
  })
  .transform(
    ({ labels, user, head, base, merge_base, merged_by, html_url, ...pull }): ForgePull => ({
      ...pull,
      labels: labels?.map(({ name }) => name) ?? [],
      mergedBy: merged_by?.login,
      author: user,
      headRef: head.ref,
      headSha: head.sha,
      baseRef: base.ref,
      // The tip is empty once the base branch is deleted.
      baseSha: base.sha || merge_base,
      // One opened by AGit has no branch, so it can no more take a push than a fork can.
      isFork: head.repo_id !== base.repo_id || head.ref.startsWith("refs/pull/"),
      url: html_url,
    }),
  );

export function getPull({ client, path }: Repo, number: number): Promise<ForgePull> {
  return client.get(`${path}/pulls/${number}`, Pull);
}

export function listOpenPulls({ client, path }: Repo): Promise<ForgePull[]> {
  return client.list(`${path}/pulls`, Pull.array(), { state: "open", sort: "oldest" });
}

export async function ensurePull(repo: Repo, pull: NewPull): Promise<number> {
  const find = async () => (await listOpenPulls(repo)).find((open) => !open.isFork && open.headRef === pull.head);
  return (await findOrCreate(find, () => repo.client.call("POST", `${repo.path}/pulls`, Pull, pull))).number;
}

/** Issues and pull requests share their numbers, and this route. */
const Issue = z.object({ title: z.string(), body: z.string(), pull_request: z.object({}).nullish() });

export async function readIssues({ client, path }: Repo, numbers: number[]): Promise<ForgeIssue[]> {
  const issues: ForgeIssue[] = [];
  for (const number of numbers) {
    const issue = await client.get(`${path}/issues/${number}`, Issue).catch(nullIfNotFound);
    if (issue && !issue.pull_request) issues.push({ number, title: issue.title, body: issue.body });
  }
  return issues;
}

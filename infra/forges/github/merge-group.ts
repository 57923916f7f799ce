import { z } from "zod";
import type { Credentials, HostedRepository } from "../types.ts";
import { App, InstalledRepo } from "./app.ts";
import { PageInfo, PullNumber, Sha } from "./shapes.ts";

const QUEUE = `query ($owner: String!, $name: String!, $branch: String!, $ref: String!, $after: String) {
  repository(owner: $owner, name: $name) {
    ref(qualifiedName: $ref) { target { oid } }
    mergeQueue(branch: $branch) {
      entries(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { position baseCommit { oid } headCommit { oid } pullRequest { number headRefOid } }
      }
    }
  }
}`;

const Commit = z.object({ oid: Sha }).nullable();
const Entry = z.object({
  position: z.int(),
  baseCommit: Commit,
  headCommit: Commit,
  pullRequest: z.object({ number: PullNumber, headRefOid: Sha }).nullable(),
});
type Entry = z.infer<typeof Entry>;

const Answer = z.object({
  repository: z.object({
    ref: z.object({ target: Commit }).nullable(),
    mergeQueue: z.object({ entries: z.object({ pageInfo: PageInfo, nodes: z.array(Entry) }) }).nullable(),
  }),
});

export interface GroupMember {
  number: number;
  headSha: string;
}

/**
 * The pull requests that merging the group would land: the one that its ref names, and all that are ahead of it.
 * Null when the queue does not account for the group. The group's check must then not pass.
 */
export async function mergeGroupMembers(
  url: string,
  credentials: Credentials,
  repository: HostedRepository,
  group: { headSha: string; baseRef: string },
): Promise<GroupMember[] | null> {
  const repo = new InstalledRepo(new App(url, credentials), repository);
  const client = repo.client({ contents: "read", merge_queues: "read", pull_requests: "read" });
  const branch = group.baseRef.replace(/^refs\/heads\//, "");
  const variables = { owner: repository.owner, name: repository.name, branch, ref: `refs/heads/${branch}` };
  const entries: Entry[] = [];
  let after: string | null = null;
  for (;;) {
    const answer: z.infer<typeof Answer> = await client.graphql(QUEUE, { ...variables, after }, Answer);
    const { ref, mergeQueue } = answer.repository;
    if (!ref?.target || !mergeQueue) return null;
    entries.push(...mergeQueue.entries.nodes);
    if (!mergeQueue.entries.pageInfo.hasNextPage) return membersOf(entries, ref.target.oid, group.headSha);
    after = mergeQueue.entries.pageInfo.endCursor;
  }
}

function membersOf(entries: Entry[], baseTip: string, groupSha: string): GroupMember[] | null {
  const members: GroupMember[] = [];
  const accountedFor = new Set([baseTip]);
  for (const { baseCommit, headCommit, pullRequest } of entries.toSorted((a, b) => a.position - b.position)) {
    // An entry built on an unknown commit may carry a pull request that has since left the queue.
    if (!pullRequest || !headCommit || !baseCommit || !accountedFor.has(baseCommit.oid)) return null;
    members.push({ number: pullRequest.number, headSha: pullRequest.headRefOid });
    if (headCommit.oid === groupSha) return members;
    accountedFor.add(headCommit.oid);
  }
  return null;
}

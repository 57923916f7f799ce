import { z } from "zod";
import type { Repo } from "./repo.ts";
import { Id, PageInfo } from "./shapes.ts";

const THREADS = `query ($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId author { __typename login } } } }
      }
    }
  }
}`;

const Author = z.object({ __typename: z.string(), login: z.string() }).nullable();
const Thread = z.object({
  id: z.string(),
  isResolved: z.boolean(),
  comments: z.object({ nodes: z.array(z.object({ fullDatabaseId: Id.nullable(), author: Author })) }),
});
const Page = z.object({ pageInfo: PageInfo, nodes: z.array(Thread) });
const Answer = z
  .object({ repository: z.object({ pullRequest: z.object({ reviewThreads: Page }) }) })
  .transform((answer) => answer.repository.pullRequest.reviewThreads);

/** Null when the thread has been deleted. */
export async function isResolved(repo: Repo, number: number, threadId: string): Promise<boolean | null> {
  return (await findThread(repo, number, threadId))?.isResolved ?? null;
}

export async function ensureResolved(repo: Repo, number: number, threadId: string, resolved: boolean) {
  const thread = await findThread(repo, number, threadId);
  if (!thread || thread.isResolved === resolved) return;
  // GraphQL gives a bot's login without "[bot]", so a person can have the same one.
  const author = thread.comments.nodes[0]?.author;
  if (!author || author.login + (author.__typename === "Bot" ? "[bot]" : "") !== (await repo.login())) return;
  const action = resolved ? "resolveReviewThread" : "unresolveReviewThread";
  const mutation = `mutation ($id: ID!) { ${action}(input: { threadId: $id }) { thread { id } } }`;
  await repo.client({ contents: "write", pull_requests: "write" }).graphql(mutation, { id: thread.id }, z.unknown());
}

async function findThread(repo: Repo, number: number, threadId: string) {
  const client = repo.client({ pull_requests: "read" });
  const { owner, name } = repo.repository;
  let after: string | null = null;
  do {
    const page: z.infer<typeof Page> = await client.graphql(THREADS, { owner, name, number, after }, Answer);
    const found = page.nodes.find((thread) => thread.comments.nodes[0]?.fullDatabaseId === threadId);
    if (found) return found;
    after = page.pageInfo.hasNextPage ? page.pageInfo.endCursor : null;
  } while (after !== null);
  return null;
}

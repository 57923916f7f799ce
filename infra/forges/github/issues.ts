import { z } from "zod";
import { nullIfNotFound } from "../errors.ts";
import type { ForgeIssue } from "../types.ts";
import type { Repo } from "./repo.ts";
import { Text } from "./shapes.ts";

/** A number may be a pull request's, and reading that needs its permission too. */
const PERMISSIONS = { issues: "read", pull_requests: "read" } as const;

const CLOSING = `query ($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    id
    pullRequest(number: $number) { closingIssuesReferences(first: 25) { nodes { number repository { id } } } }
  }
}`;

const Node = z.object({ id: z.string() });
const References = z.object({ nodes: z.array(z.object({ number: z.int(), repository: Node }).nullable()) });
const Closing = z.object({
  repository: Node.extend({ pullRequest: z.object({ closingIssuesReferences: References.nullable() }) }),
});

/** Those linked in the sidebar too. */
export async function listClosingIssues(repo: Repo, number: number): Promise<number[]> {
  const { owner, name } = repo.repository;
  const { repository } = await repo.client(PERMISSIONS).graphql(CLOSING, { owner, name, number }, Closing);
  const nodes = repository.pullRequest.closingIssuesReferences?.nodes ?? [];
  return nodes.flatMap((issue) => (issue?.repository.id === repository.id ? issue.number : []));
}

const Issue = z.object({
  title: z.string(),
  body: Text,
  repository_url: z.string(),
  pull_request: z.object({}).nullish(),
});

export async function readIssues(repo: Repo, numbers: number[]): Promise<ForgeIssue[]> {
  const client = repo.client(PERMISSIONS);
  const home = `/repos/${repo.repository.owner}/${repo.repository.name}`.toLowerCase();
  const issues: ForgeIssue[] = [];
  for (const number of numbers) {
    const route = "GET /repos/{owner}/{repo}/issues/{issue_number}";
    const issue = await client.get(route, { issue_number: number }, Issue).catch(nullIfNotFound);
    // One that was transferred redirects to its new repository.
    if (issue?.repository_url.toLowerCase().endsWith(home) && !issue.pull_request)
      issues.push({ number, title: issue.title, body: issue.body });
  }
  return issues;
}

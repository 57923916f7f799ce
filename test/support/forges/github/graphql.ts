import { execute, parse, validate } from "graphql";
import { actorOf, found, type Hub, Refusal } from "./hub.ts";
import { graphqlSchema } from "./published.ts";
import type { Repo } from "./repo.ts";
import { demand, PAGE_SIZE } from "./rest.ts";

/** Checks the query against GitHub's schema, and runs it on that schema. */
export async function answerGraphql(hub: Hub, bearer: string, { query, variables }) {
  const token = hub.tokens.get(bearer);
  if (!token || hub.revoked) throw new Refusal(401, "Bad credentials");
  const document = parse(query);
  const invalid = validate(graphqlSchema(), document);
  hub.violations.push(...invalid.map(({ message }) => message));
  if (invalid.length > 0) return { errors: invalid };

  const needing = (needs, resolve) => (args) => {
    demand(token, needs);
    return resolve(args);
  };
  const resolving = (resolved: boolean) =>
    needing("pull_requests=write,contents=write", ({ input }) => {
      const isRoot = ({ id }) => `PRRT_${id}` === input.threadId;
      const repo = found(hub.repos.find((each) => hub.reaches(token, each) && each.comments.some(isRoot)));
      repo.setResolved(repo.comments.find(isRoot), resolved, actorOf(token));
      return { thread: { id: input.threadId } };
    });
  const rootValue = {
    viewer: { login: actorOf(token) },
    resolveReviewThread: resolving(true),
    unresolveReviewThread: resolving(false),
    repository({ owner, name }) {
      const repo = hub.repo(`${owner}/${name}`);
      found(hub.reaches(token, repo));
      return {
        id: `R_${repo.id}`,
        pullRequest: needing("pull_requests=read", ({ number }) => ({
          closingIssuesReferences: needing("issues=read", connection(closedBy(hub, repo.pull(number)))),
          reviewThreads: connection(repo.threads(repo.pull(number)).map((root) => threadNode(repo, root))),
        })),
        ref: needing("contents=read", ({ qualifiedName }) => {
          const oid = repo.bare.refs().get(qualifiedName);
          const isClassic = repo.signingRules.get(qualifiedName.replace("refs/heads/", "")) === "classic";
          const refUpdateRule = isClassic ? { requiresSignatures: true } : null;
          return oid && { target: { __typename: "Commit", oid }, refUpdateRule };
        }),
        mergeQueue: needing("merge_queues=read", ({ branch }) => ({
          entries: connection(repo.queue.filter(({ pull }) => pull.base === branch).map(entryNode)),
        })),
      };
    },
  };
  const { data, errors } = await execute({ schema: graphqlSchema(), document, rootValue, variableValues: variables });
  const typed = errors?.map(({ message, originalError }) => {
    if (!(originalError instanceof Refusal)) hub.violations.push(message);
    return { message, type: { 403: "FORBIDDEN", 404: "NOT_FOUND" }[(originalError as Refusal)?.status] };
  });
  return { data, errors: typed };
}

function connection(nodes: object[]) {
  return ({ first, after }) => {
    if (!(first >= 1 && first <= 100)) throw new Error("A connection needs `first` between 1 and 100.");
    const start = Number(after ?? 0);
    const end = start + Math.min(first, PAGE_SIZE);
    return { nodes: nodes.slice(start, end), pageInfo: { hasNextPage: end < nodes.length, endCursor: `${end}` } };
  };
}

/** The issues that were linked to the pull request by hand, in any repository. */
function closedBy(hub: Hub, pull: object) {
  return hub.repos.flatMap(({ id, issues }) =>
    issues.filter((issue) => issue.closedBy === pull).map(({ number }) => ({ number, repository: { id: `R_${id}` } })),
  );
}

function threadNode(repo: Repo, root) {
  const comments = [root, ...repo.replies(root)].map(({ id, by }) => ({
    fullDatabaseId: `${id}`,
    author: { __typename: repo.hub.user(by).type, login: by.replace("[bot]", "") },
  }));
  return { id: `PRRT_${root.id}`, isResolved: Boolean(root.resolved), comments: connection(comments) };
}

function entryNode({ pull, baseSha, headSha }, index: number) {
  const pullRequest = { number: pull.number, headRefOid: pull.headSha };
  return { position: index + 1, baseCommit: { oid: baseSha }, headCommit: { oid: headSha }, pullRequest };
}

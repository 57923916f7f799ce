import { setTimeout as sleep } from "node:timers/promises";
import type { CommentEvent } from "../../domain/forge-events.ts";
import { issueReferences, mergeReferences } from "../../domain/pull/issue-references.ts";
import type { Commit, EarlierComment, LinkedIssue } from "../../domain/review/change-intent.ts";
import { ForgeError } from "../../infra/forges/errors.ts";
import type { ForgePull, HostedForge, HostedRepository } from "../../infra/forges/types.ts";

/** What the forge holds about a pull request's purpose. `notes` say what could not be read. */
export interface Discussion {
  issues: LinkedIssue[];
  comments: EarlierComment[];
  notes: string[];
}

interface DiscussionSource {
  forge: Pick<HostedForge, "listClosingIssues" | "readIssues" | "listComments">;
  repository: Pick<HostedRepository, "owner" | "name" | "url">;
  /** Whether the reviewer should read this comment. */
  counts(comment: CommentEvent): boolean;
  /** The sentence that says why `what` could not be read. */
  explain(error: unknown, what: string): string;
}

type PullText = Pick<ForgePull, "number" | "title" | "body">;

/** More than a prompt takes, since a number may turn out to be a pull request's, or nothing's. */
const MAX_LOOKED_UP = 12;
const MAX_WAIT_SECONDS = 20;

/** No failure of the forge fails the review, or holds it up for long. */
export async function gatherDiscussion(
  pull: PullText,
  commits: Commit[],
  source: DiscussionSource,
): Promise<Discussion> {
  const missed = new Map<string, string>();
  const done = new AbortController();
  const late = new ForgeError("unavailable", `The forge did not answer in ${MAX_WAIT_SECONDS} seconds.`);
  const deadline = sleep(MAX_WAIT_SECONDS * 1000, null, { signal: done.signal }).then(() => Promise.reject(late));
  const orNone = <Item>(what: string, reading: Promise<Item[]>) =>
    Promise.race([reading, deadline]).catch((error): Item[] => {
      missed.set(what, source.explain(error, what));
      return [];
    });
  const closing = orNone("Linked issues", source.forge.listClosingIssues?.(pull.number) ?? Promise.resolve([]));
  const [issues, comments] = await Promise.all([
    orNone(
      "Linked issues",
      closing.then((numbers) => readIssues(source, pull, commits, numbers)),
    ),
    orNone("Earlier comments", readComments(source, pull)),
  ]);
  done.abort();
  const notes = [...missed].map(
    ([what, why]) => `${what} could not all be read, so the review went on without. ${why}`,
  );
  return { issues, comments, notes };
}

async function readIssues(
  { forge, repository }: DiscussionSource,
  pull: PullText,
  commits: Commit[],
  closing: number[],
) {
  const references = mergeReferences([
    ...closing.map((number) => ({ number, closes: true })),
    ...issueReferences([pull.title, pull.body, ...commits.map(({ message }) => message)], repository),
  ]).slice(0, MAX_LOOKED_UP);
  if (references.length === 0) return [];
  const issues = await forge.readIssues(references.map(({ number }) => number));
  return issues.map(({ number, title, body }): LinkedIssue => {
    const closes = references.some((reference) => reference.number === number && reference.closes);
    return { ref: `#${number}`, title, body, closes };
  });
}

async function readComments({ forge, counts }: DiscussionSource, pull: PullText): Promise<EarlierComment[]> {
  return (await forge.listComments(pull.number))
    .filter(counts)
    .map(({ author, body, place = null }) => ({ author: author.login, body, place }));
}

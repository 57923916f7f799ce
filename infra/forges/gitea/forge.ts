import { z } from "zod";
import type { Remote } from "../../git/remote.ts";
import { KeyedQueue } from "../../system/keyed-queue.ts";
import { nullIfNotFound } from "../errors.ts";
import type { HostedForge, HostedRepository } from "../types.ts";
import { mayStillWrite, permissionOf } from "./access.ts";
import type { Repo } from "./client.ts";
import { ensureComment } from "./comments.ts";
import { ensurePull, getPull, listOpenPulls } from "./pulls.ts";
import { listCommentsSince } from "./recent-comments.ts";
import { listReviewRequestsSince } from "./review-requests.ts";
import { ensureReview } from "./reviews.ts";
import { ensureStatus } from "./statuses.ts";
import { ensureReply, ensureResolved, isResolved, listResolutions } from "./threads.ts";

const Branch = z.object({ protected: z.boolean() });

/** An account's reviews of a pull request share one draft, and an edit overwrites a comment, so these writes are queued. */
const writes = new KeyedQueue();

export interface LocatedRepo {
  repo: Repo;
  hosted: HostedRepository;
  remote(): Promise<Remote>;
}

/** Routes take a repository's name, and after a renaming the old one may pass to another, so `locate` finds it first. */
export function giteaForge(locate: () => Promise<LocatedRepo>): HostedForge {
  let known: LocatedRepo | undefined;
  async function located(): Promise<LocatedRepo> {
    known ??= await locate();
    return known;
  }
  const withRepo =
    <Args extends unknown[], T>(call: (repo: Repo, ...args: Args) => Promise<T>) =>
    async (...args: Args) =>
      call((await located()).repo, ...args);
  const queued = <Args extends unknown[], T>(write: (repo: Repo, number: number, ...args: Args) => Promise<T>) =>
    withRepo((repo, number: number, ...args: Args) =>
      writes.run(`${repo.client.url} ${repo.forgeId} ${number}`, () => write(repo, number, ...args)),
    );
  return {
    abilities: { bodyLimit: 65_000, ranges: false, resolving: false },
    polling: {
      readRepository: async () => (await located()).hosted,
      listReviewRequestsSince: withRepo(listReviewRequestsSince),
      listResolutions: withRepo(listResolutions),
    },
    remote: async () => (await located()).remote(),
    permissionOf: withRepo(permissionOf),
    mayStillWrite: withRepo(mayStillWrite),
    isProtected: withRepo(isProtected),
    ensurePull: withRepo(ensurePull),
    getPull: withRepo(getPull),
    listOpenPulls: withRepo(listOpenPulls),
    listCommentsSince: withRepo(listCommentsSince),
    ensureCheck: withRepo(ensureStatus),
    ensureComment: withRepo(ensureComment),
    ensureReview: queued(ensureReview),
    ensureReply: queued(ensureReply),
    isResolved: withRepo(isResolved),
    ensureResolved: queued(ensureResolved),
  };
}

async function isProtected({ client, path }: Repo, name: string): Promise<boolean> {
  const branch = await client.get(`${path}/branches/${encodeURIComponent(name)}`, Branch).catch(nullIfNotFound);
  return branch?.protected ?? false;
}

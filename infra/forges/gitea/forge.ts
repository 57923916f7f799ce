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

/** An account's reviews of a pull request share one draft, and an edit overwrites a comment, so these take turns. */
const writes = new KeyedQueue();

export interface Place {
  repo: Repo;
  hosted: HostedRepository;
  remote(): Promise<Remote>;
}

/** Routes take a repository's name, and after a renaming the old one may pass to another, so `locate` finds it first. */
export function giteaForge(locate: () => Promise<Place>): HostedForge {
  let known: Place | undefined;
  async function place(): Promise<Place> {
    known ??= await locate();
    return known;
  }
  const on =
    <Args extends unknown[], T>(call: (repo: Repo, ...args: Args) => Promise<T>) =>
    async (...args: Args) =>
      call((await place()).repo, ...args);
  const inTurn = <Args extends unknown[], T>(write: (repo: Repo, number: number, ...args: Args) => Promise<T>) =>
    on((repo, number: number, ...args: Args) =>
      writes.run(`${repo.client.url} ${repo.forgeId} ${number}`, () => write(repo, number, ...args)),
    );
  return {
    abilities: { bodyLimit: 65_000, ranges: false, resolving: false },
    polling: {
      readRepository: async () => (await place()).hosted,
      listReviewRequestsSince: on(listReviewRequestsSince),
      listResolutions: on(listResolutions),
    },
    remote: async () => (await place()).remote(),
    permissionOf: on(permissionOf),
    mayStillWrite: on(mayStillWrite),
    isProtected: on(isProtected),
    ensurePull: on(ensurePull),
    getPull: on(getPull),
    listOpenPulls: on(listOpenPulls),
    listCommentsSince: on(listCommentsSince),
    ensureCheck: on(ensureStatus),
    ensureComment: on(ensureComment),
    ensureReview: inTurn(ensureReview),
    ensureReply: inTurn(ensureReply),
    isResolved: on(isResolved),
    ensureResolved: inTurn(ensureResolved),
  };
}

async function isProtected({ client, path }: Repo, name: string): Promise<boolean> {
  const branch = await client.get(`${path}/branches/${encodeURIComponent(name)}`, Branch).catch(nullIfNotFound);
  return branch?.protected ?? false;
}

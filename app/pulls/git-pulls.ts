import { eq, sql } from "drizzle-orm";
import { invalid, invalidFields, Problem } from "../../domain/errors.ts";
import { problemOf } from "../../domain/pull/intent.ts";
import { isEmpty, nothingToMerge, pullClosed } from "../../domain/pull/policy.ts";
import { DEFAULT_AGENT } from "../../domain/settings.ts";
import type { Db } from "../../infra/db/database.ts";
import { databaseTime, only } from "../../infra/db/database.ts";
import { getPullTarget, listOpenPulls, type PullTarget } from "../../infra/db/pulls.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import { type Pull, pulls } from "../../infra/db/schema/pulls.ts";
import { type Repository, repositories } from "../../infra/db/schema/repositories.ts";
import type { NewPull } from "../../infra/forges/types.ts";
import { Remote } from "../../infra/git/remote.ts";
import { secretPlaces } from "../../infra/secrets/secrets.ts";
import type { Services } from "../services.ts";
import { applyChange } from "./apply-change.ts";
import { addPull, changePull } from "./change-pull.ts";
import { baseHasNewRules, fetchMergeBase } from "./merge-base.ts";
import { withRemoteErrors } from "./remote-errors.ts";

export function gitRemote({ secrets }: Services, { id, url, sealedUrl }: Repository, listingMs?: number): Remote {
  return new Remote(sealedUrl ? secrets.open(sealedUrl, secretPlaces.repositoryUrl(id)) : url, listingMs);
}

type Author = Pick<Pull, "author" | "authorIsAgent" | "isOwn">;
type PullInput = NewPull & { draft?: boolean };

export function openPull(services: Services, repository: Repository, author: User, input: PullInput): Promise<Pull> {
  return open(
    services,
    repository,
    { author: author.login, authorIsAgent: author.kind === "agent", isOwn: false },
    input,
  );
}

/** Opens the pull request that carries one of our fixes, unless it is open. Returns its number. */
export async function openOwnPull(services: Services, repository: Repository, input: NewPull): Promise<number> {
  const existing = (await listOpenPulls(services.db, repository.id)).find((pull) => pull.headRef === input.head);
  const author = { author: repository.settings?.agent ?? DEFAULT_AGENT, authorIsAgent: true, isOwn: true };
  return (existing ?? (await open(services, repository, author, input))).number;
}

async function open(services: Services, repository: Repository, author: Author, input: PullInput): Promise<Pull> {
  const { title, body, draft, head: headRef, base: baseRef } = input;
  const tips = await tipsOf(services, repository, headRef, baseRef);
  if (isEmpty(tips) && !author.isOwn) throw invalid("head", nothingToMerge({ headRef, baseRef }).message);
  return addPull(services, async (tx) => {
    const { number } = only(
      await tx
        .update(repositories)
        .set({ lastPullNumber: sql`${repositories.lastPullNumber} + 1` })
        .where(eq(repositories.id, repository.id))
        .returning({ number: repositories.lastPullNumber }),
    );
    const row = { ...author, ...tips, repositoryId: repository.id, number, title, body, draft, headRef, baseRef };
    await refuseDuplicate(tx, row);
    return only(await tx.insert(pulls).values(row).returning());
  });
}

export async function editPull(
  services: Services,
  { repository, pull }: PullTarget,
  by: string,
  {
    base: baseRef = pull.baseRef,
    ...edit
  }: Partial<Pick<Pull, "title" | "body" | "draft" | "state">> & { base?: string },
): Promise<Pull> {
  const reopens = edit.state === "open" && pull.state === "closed";
  const moves = baseRef !== pull.baseRef || reopens;
  if (moves && pull.state === "closed" && !reopens) throw problemOf(pullClosed(pull));
  const tips = moves ? { baseRef, ...(await tipsOf(services, repository, pull.headRef, baseRef)) } : null;
  if (tips && isEmpty(tips)) {
    if (!reopens) throw invalid("base", nothingToMerge({ ...pull, baseRef }).message);
    const message = `${baseRef} already holds all of ${pull.headRef}, so there is nothing to reopen. Push a new commit first.`;
    throw new Problem(409, "already_merged", message);
  }
  const hasNewRules = tips !== null && (await baseHasNewRules(services, pull, tips));
  await changePull(services, pull.id, async (tx, current) => {
    if (moves) await refuseDuplicate(tx, { ...current, baseRef });
    return applyChange(tx, current, { ...edit, ...tips, hasNewRules, by });
  });
  return (await getPullTarget(services.db, pull.id)).pull;
}

const noBranch = (field: string, name: string) => ({
  field,
  message: `The remote has no branch ${JSON.stringify(name)}. Push it first, or check its name.`,
});

async function tipsOf(services: Services, repository: Repository, head: string, base: string) {
  if (head === base) throw invalid("base", `The head and the base are both ${head}. Choose two different branches.`);
  const remote = gitRemote(services, repository);
  const observedAt = await databaseTime(services.db);
  return withRemoteErrors(services, repository, async () => {
    const branches = await remote.branches();
    const [headSha, baseSha] = [branches.get(head), branches.get(base)];
    if (!headSha) throw invalidFields([noBranch("head", head), ...(baseSha ? [] : [noBranch("base", base)])]);
    if (!baseSha) throw invalidFields([noBranch("base", base)]);
    const tips = { headSha, baseSha };
    const mergeBase = await fetchMergeBase(services, { id: repository.id, remote: async () => remote }, tips);
    if (!mergeBase) throw invalid("base", `${head} and ${base} share no history. Choose another base.`);
    return { ...tips, mergeBase, observedAt };
  });
}

async function refuseDuplicate(
  tx: Db,
  pull: Pick<Pull, "repositoryId" | "number" | "headRef" | "baseRef">,
): Promise<void> {
  const duplicate = (await listOpenPulls(tx, pull.repositoryId)).find(
    (other) => other.number !== pull.number && other.headRef === pull.headRef && other.baseRef === pull.baseRef,
  );
  if (!duplicate) return;
  const message = `Pull request #${duplicate.number} is already open from ${pull.headRef} to ${pull.baseRef}. Use that one.`;
  throw new Problem(409, "pull_exists", message, { number: duplicate.number });
}

import { z } from "zod";
import { commitCheck, headChecks } from "../../app/pulls/commit-check.ts";
import { editPull, openPull } from "../../app/pulls/git-pulls.ts";
import type { Services } from "../../app/services.ts";
import { type Check, waitingCheck } from "../../domain/check.ts";
import { invalid, Problem } from "../../domain/errors.ts";
import { DISK_FULL } from "../../domain/outage.ts";
import { FULL_SHA } from "../../domain/wording.ts";
import { pageOfComments, pageOfPulls, pageOfReviews } from "../../infra/db/lists/pulls.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import { isDiskFull } from "../../infra/system/disk.ts";
import { authorizePull, authorizeRepository, type Caller, type NumberedRef, type RepositoryRef } from "../access.ts";
import { LONG_TEXT, numberedPage, parse, requiredText, type WithBody, type WithQuery } from "../input.ts";
import { showPage } from "../views/common.ts";
import { showComment, showPull, showReview } from "../views/pulls.ts";

const title = requiredText(1000);
const body = z.string().max(LONG_TEXT);
const branch = z.string().min(1).max(500);
const state = z.enum(["open", "closed"]);

export const newPullInput = z.object({
  title,
  body: body.nullish(),
  head: branch,
  base: branch,
  draft: z.boolean().default(false),
});
export const pullEditInput = z
  .object({ title, body, head: branch.describe("Cannot be changed"), base: branch, draft: z.boolean(), state })
  .partial();
export const pullsQuery = numberedPage.extend({ state: state.optional() });

export async function createPull(services: Services, caller: Caller, input: RepositoryRef & WithBody) {
  const { repository } = await authorizeRepository(services, caller, input, "openPull");
  refuseIfHosted(repository);
  const given = parse(newPullInput, input.body);
  return showPull(await openPull(services, repository, caller.user, { ...given, body: given.body ?? "" }));
}

export async function listPulls(services: Services, caller: Caller, input: RepositoryRef & WithQuery) {
  const { repository } = await authorizeRepository(services, caller, input, "read");
  return showPage(await pageOfPulls(services.db, repository.id, parse(pullsQuery, input.query)), showPull);
}

/** For the repository's page: `listPulls`, with the check on each head. */
export async function listPullsWithChecks(services: Services, caller: Caller, input: RepositoryRef & WithQuery) {
  const { repository } = await authorizeRepository(services, caller, input, "read");
  const { items, next } = await pageOfPulls(services.db, repository.id, parse(pullsQuery, input.query));
  const checks = await headChecks(services.db, repository, items);
  const withCheck = async (pull: Pull, index: number) => {
    const { own, shown } = checks[index] ?? {};
    // Another pull request's check matters only while it can hold this one back.
    return {
      ...showPull(pull),
      check: await withDiskWait(services, own && pull.state === "open" ? shown?.check : own),
    };
  };
  return { items: await Promise.all(items.map(withCheck)), next };
}

export async function getPull(services: Services, caller: Caller, input: NumberedRef) {
  return showPull((await authorizePull(services, caller, input, "read")).pull);
}

export async function changePull(services: Services, caller: Caller, input: NumberedRef & WithBody) {
  const target = await authorizePull(services, caller, input, "editPull");
  refuseIfHosted(target.repository);
  const { head = target.pull.headRef, ...edit } = parse(pullEditInput, input.body);
  if (head !== target.pull.headRef) throw invalid("head", "`head` cannot be changed. Open another pull request.");
  return showPull(await editPull(services, target, caller.user.login, edit));
}

export async function listReviews(services: Services, caller: Caller, input: NumberedRef & WithQuery) {
  const { pull } = await authorizePull(services, caller, input, "read");
  return showPage(await pageOfReviews(services.db, pull.id, parse(numberedPage, input.query)), showReview);
}

export async function listComments(services: Services, caller: Caller, input: NumberedRef & WithQuery) {
  const { pull } = await authorizePull(services, caller, input, "read");
  return showPage(await pageOfComments(services.db, pull.id, parse(numberedPage, input.query)), showComment);
}

export async function listCheckRuns(services: Services, caller: Caller, input: RepositoryRef & { sha: string }) {
  const { repository } = await authorizeRepository(services, caller, input, "read");
  const sha = input.sha.toLowerCase();
  if (!FULL_SHA.test(sha))
    throw new Problem(404, "commit_not_found", "Name the commit by its full SHA, such as a pull request's `head.sha`.");
  const check = await withDiskWait(services, await commitCheck(services.db, repository, sha));
  return { items: check ? [{ ...check, head_sha: sha }] : [], next: null };
}

/** The database may be on the disk that is full, and then no run can record that it waits. */
export async function withDiskWait(services: Services, check: Check | null | undefined): Promise<Check | null> {
  const isHeldUp = check?.status === "in_progress" && (await isDiskFull(services.config.home));
  return isHeldUp ? { ...check, output: waitingCheck(DISK_FULL).output } : (check ?? null);
}

function refuseIfHosted(repository: Repository): void {
  if (repository.forge === "git") return;
  throw new Problem(
    422,
    "hosted_repository",
    `This repository's pull requests are opened and edited at ${repository.url}.`,
  );
}

import { asHosted, credentialsOf, type ForgeContext } from "../../app/connections.ts";
import { commitCheck } from "../../app/pulls/commit-check.ts";
import type { Services } from "../../app/services.ts";
import { type Check, completedCheck } from "../../domain/check.ts";
import { repositoryUrl } from "../../domain/links.ts";
import { shownCheck } from "../../domain/pull/shown-check.ts";
import { findCheck } from "../../infra/db/checks.ts";
import { findPullByNumber } from "../../infra/db/pulls.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import { type GroupMember, mergeGroupMembers } from "../../infra/forges/github/merge-group.ts";

/** A merge queue's group is not reviewed. It passes when the head of each pull request in it has passed. */
export async function checkMergeGroup(
  services: Services,
  { repository, connection, forge }: ForgeContext,
  group: { headSha: string; baseRef: string },
): Promise<void> {
  if (!repository.enabled) return;
  const credentials = credentialsOf(services, connection);
  const members = await mergeGroupMembers(connection.url, credentials, asHosted(repository), group);
  const verdict = await verdictOn(services, repository, group.baseRef, members);
  const check = shownCheck([{ check: verdict, override: null }], repository.settings?.mode ?? "gate") ?? verdict;
  const detailsUrl = repositoryUrl(services.config.publicUrl, repository);
  await forge.ensureCheck({ sha: group.headSha, check, pullNumber: null, detailsUrl, offersFix: false });
}

async function verdictOn(
  { db }: Services,
  repository: Repository,
  baseRef: string,
  members: GroupMember[] | null,
): Promise<Check> {
  if (!members) {
    const fix = "The merge queue does not account for this group. Add the pull request to the queue again.";
    return completedCheck("failure", "The group's pull requests are unknown", fix);
  }
  const failing: GroupMember[] = [];
  for (const member of members) {
    const pull = await findPullByNumber(db, repository.id, member.number);
    // Another pull request's verdict on the same commit was about another base. So is its own, if we missed a move.
    const hasOwnCheck = pull?.baseRef === baseRef && (await findCheck(db, pull.id, member.headSha));
    if (!hasOwnCheck || (await commitCheck(db, repository, member.headSha))?.conclusion !== "success")
      failing.push(member);
  }
  const names = (list: GroupMember[]) => list.map(({ number }) => `#${number}`).join(", ");
  return failing.length > 0
    ? completedCheck("failure", `Not passed: ${names(failing)}`, "Get a passing review, then join the queue again.")
    : completedCheck("success", `Passed: ${names(members)}`, "The head of each pull request in this group has passed.");
}

import { resolve } from "node:path";
import { UserError } from "../../domain/errors.ts";
import { MAX_REVIEW_INSTRUCTIONS } from "../../domain/pull/intent.ts";
import { configuresReview } from "../../domain/review/withheld.ts";
import { paragraphs, quotePaths } from "../../domain/wording.ts";
import { checkoutDigest } from "../../infra/git/checkout-files.ts";
import type { LocalRepository } from "../../infra/git/local-repository.ts";
import { changedPaths } from "../../infra/git/tree-entries.ts";
import { type LocalChange, localChange } from "../local/local-change.ts";
import type { ChangeOptions } from "../local/options.ts";

/** What the agent chose. Paths are from the repository's root. */
export interface ReviewRequest extends Pick<ChangeOptions, "base" | "staged" | "paths"> {
  instructions?: string;
  /** The number of an incomplete review, which is then run again. */
  retry?: number;
}

/** Reviews with one `scope` build on each other. Those with one `key` would read the same bytes for the same purpose. */
export async function requestedChange(
  checkout: LocalRepository,
  { base, staged = false, paths: given = [], ...request }: ReviewRequest,
  { localRules = false, ...person }: { localRules?: boolean; instructions?: string },
) {
  const instructions = paragraphs(person.instructions, request.instructions) || undefined;
  const excess = (instructions?.length ?? 0) - MAX_REVIEW_INSTRUCTIONS;
  if (excess > 0) throw new UserError(`The instructions do not fit beside the person's. Cut ${excess} characters.`);
  const paths = given.length > 0 ? [...new Set(given.map((path) => resolve(checkout.folder, path)))].sort() : undefined;
  const [change, branch, digest] = await Promise.all([
    localChange(checkout.folder, { base, staged, uncommitted: !staged, paths, localRules }),
    checkout.git(["symbolic-ref", "--quiet", "HEAD"], [1]),
    checkoutDigest(checkout, { workTree: !staged || localRules }),
  ]);
  if (!localRules && (staged || base !== undefined)) await refuseUnmergedRules(change);
  const { baseRef, baseSha, headSha } = change.pull;
  // After a commit, `HEAD` is the base of another change, and a finding that was committed would seem fixed.
  const isBranch = change.source.branches.some(({ ref, fullName }) => ref === baseRef && fullName !== branch);
  const scope = JSON.stringify([branch, isBranch ? baseRef : baseSha, staged, paths]);
  const key = JSON.stringify([scope, baseRef, baseSha, headSha, digest, instructions]);
  return { change, instructions, scope, key };
}

/** Rules and commands come from the base, so an agent could commit its own and name that commit. */
async function refuseUnmergedRules({ source, pull }: LocalChange): Promise<void> {
  const usual = await localChange(source.folder, { uncommitted: true }).catch((error) => {
    if (!(error instanceof UserError)) throw error;
  });
  if (!usual || usual.pull.baseSha === pull.baseSha) return;
  const { baseRef, baseSha } = usual.pull;
  const fork = (await source.findMergeBase([baseSha, pull.baseSha])) ?? baseSha;
  const rules = (await changedPaths(source, fork, pull.baseSha)).filter(configuresReview);
  if (rules.length === 0) return;
  throw new UserError(
    `Rules come from the base, and ${pull.baseRef} has changes to ${quotePaths(rules)} that ${baseRef} lacks. Give base: ${JSON.stringify(baseRef)}, or ask the person for --local-rules.`,
  );
}

import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../domain/errors.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";
import { mirrorOf } from "../../infra/git/mirror.ts";
import { readGuidance } from "../../infra/git/read-guidance.ts";
import { changedEntries, namesOf } from "../../infra/git/tree-entries.ts";
import type { Services } from "../services.ts";

/**
 * Whether a base that moved under the same change now has other rules or configuration for it.
 * The tips must be in this machine's mirror. An old base that is gone from it counts as different.
 */
export async function bringsNewRules(
  { config }: Services,
  known: Pull,
  { headSha, baseSha, mergeBase }: Pick<Pull, "headSha" | "baseSha"> & { mergeBase?: string | null },
): Promise<boolean> {
  const isSameChange = mergeBase && mergeBase === known.mergeBase && headSha === known.headSha;
  if (!isSameChange || baseSha === known.baseSha) return false;
  const mirror = mirrorOf(config.home, known.repositoryId);
  const paths = (await changedEntries(mirror, mergeBase, headSha)).flatMap(namesOf);
  const rulesAt = (base: string) =>
    readGuidance(mirror, base, paths).then((guidance) => [guidance.rules, guidance.config], messageOf);
  const [before, after] = await Promise.all([rulesAt(known.baseSha), rulesAt(baseSha)]);
  return !isDeepStrictEqual(before, after);
}

import { parsePatchYielding } from "../../domain/diff/parse-patch.ts";
import type { FileDiff } from "../../domain/diff/types.ts";
import { sharedNames } from "../../domain/review/shared-names.ts";
import type { Withheld } from "../../domain/review/withheld.ts";
import { MAX_FILE_BYTES } from "./blobs.ts";
import type { Mirror } from "./mirror.ts";

const MAX_BYTES = 4_000_000;

/**
 * The names that a change shares with what its base gained since an earlier merge base. None means that the two are
 * unrelated. Null means that it cannot be told: the earlier commit is gone, or there is too much to compare.
 */
export async function namesSharedWithBase(
  mirror: Mirror,
  { earlier, mergeBase, head }: { earlier: string; mergeBase: string; head: string },
  withheld?: Withheld,
): Promise<string[] | null> {
  if (earlier === mergeBase) return [];
  if (!(await mirror.git(["rev-parse", "--quiet", "--verify", `${earlier}^{commit}`], { okCodes: [1] }))) return null;
  const [gained, change] = await Promise.all([
    wholeFiles(mirror, earlier, mergeBase),
    wholeFiles(mirror, mergeBase, head),
  ]);
  // The names go into a prompt. Each is in the change, so none comes from a withheld file alone.
  const shown = change?.filter(({ path }) => !withheld?.matches(path));
  return gained && shown ? sharedNames(gained, shown) : null;
}

async function wholeFiles(mirror: Mirror, from: string, to: string): Promise<FileDiff[] | null> {
  const args = ["diff-tree", "-r", "--patch", "--no-renames", "--no-textconv", `--unified=${MAX_BYTES}`, from, to];
  const patch = await mirror.bytesUpTo(MAX_BYTES, ["-c", `core.bigFileThreshold=${MAX_FILE_BYTES}`, ...args]);
  if (!patch) return null;
  return patch.length === 0 ? [] : parsePatchYielding(patch.toString());
}

import { configForRun } from "../../domain/config/environment.ts";
import { exclusionMatcher } from "../../domain/config/paths.ts";
import { UserError } from "../../domain/errors.ts";
import { steeringMatcher } from "../../domain/guidance/steering.ts";
import { type Snapshot, type SnapshotContext, takeSnapshot } from "../../domain/review/snapshot.ts";
import { withheldBy, withoutWithheldLines } from "../../domain/review/withheld.ts";
import { commitFiles } from "./commit-files.ts";
import type { Mirror } from "./mirror.ts";
import { readChange } from "./read-change.ts";
import { readFilterNotes, readGuidance } from "./read-guidance.ts";
import { namesSharedWithBase } from "./read-rebase.ts";
import { changedEntries, namesOf } from "./tree-entries.ts";

export async function readSnapshot(
  mirror: Mirror,
  { base, head }: { base: string; head: string },
  setting: SnapshotContext,
): Promise<Snapshot> {
  const mergeBase = await mirror.findMergeBase(base, head);
  if (!mergeBase)
    throw new UserError("The head and the base share no history, so there is no merge base. Choose another base.");
  const entries = await changedEntries(mirror, mergeBase, head);
  const guidance = await readGuidance(mirror, base, entries.flatMap(namesOf), head);
  guidance.config = configForRun(guidance.config, setting.runConfig);
  const steers = steeringMatcher(commitFiles(mirror, base), guidance.config);
  const { selected } = setting.runConfig;
  const commits = { base, mergeBase, head };
  const change = await readChange(
    mirror,
    commits,
    entries,
    exclusionMatcher(guidance.config),
    steers,
    selected && new Set(selected),
  );
  const withheld = withheldBy(guidance.config);
  change.diffs = change.diffs.map((file) => withoutWithheldLines(file, withheld));
  guidance.guidanceNotes.push(...(await readFilterNotes(mirror, [base, head], guidance.config, change.skipped)));
  const earlier = setting.earlier?.mergeBase ?? mergeBase;
  const sharedWithBase = await namesSharedWithBase(mirror, { earlier, mergeBase, head }, withheld);
  return takeSnapshot({ ...setting, mergeBase, change, guidance, sharedWithBase });
}

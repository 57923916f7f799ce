import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { JAIL_PATHS } from "../../domain/jail-protocol.ts";
import { filesIn } from "./files.ts";
import { findCopies } from "./find-copies.ts";
import { findInstalledOutputs } from "./installed-outputs.ts";
import { sortUntracked } from "./outputs.ts";
import { type LayerRecord, SET_UP_INDEX } from "./record.ts";
import { withoutThirdParties } from "./third-party.ts";
import { inClone, listFiles, listTracked, type TrackedFiles } from "./tracked-files.ts";
import { unpackArchives } from "./unpack-archives.ts";
import { watchReads } from "./watch-reads.ts";

/** What a layer is made of. */
export interface KeptFiles {
  /** Absolute paths of files, links and whole folders in the clone or the home folder, or that folder itself. */
  paths: string[];
  record: LayerRecord;
}

let before: { index: Buffer; tracked: TrackedFiles; listRead(): string[] };

/** Runs in a set-up jail before its command. */
export function beforeSetUp(): void {
  const tracked = listTracked();
  before = { index: readFileSync(inClone(".git/index")), tracked, listRead: watchReads([...tracked.files]) };
}

/** Runs in the same process once the command has exited with 0. */
export function afterSetUp(): KeptFiles {
  const { index, tracked, listRead } = before;
  // This comes first, since what follows reads files too.
  const read = listRead();
  rmSync(SET_UP_INDEX, { force: true, recursive: true });
  writeFileSync(SET_UP_INDEX, index);
  const untracked = listFiles(["--others", "--directory"], SET_UP_INDEX);
  const { dependencies, outputs } = sortUntracked(untracked);
  const all = unpackArchives([...dependencies, JAIL_PATHS.home].flatMap((path) => [...filesIn(path)]));
  const installed = withoutThirdParties(all, tracked.files);
  const copies = findCopies(installed, read, tracked);
  const copied = new Set(copies.files.map(([, target]) => target));
  const others = installed.filter((path) => !copied.has(path));
  return {
    paths: [...untracked, JAIL_PATHS.home],
    record: { read, outputs: [...outputs, ...findInstalledOutputs(others, outputs, read)], copies },
  };
}

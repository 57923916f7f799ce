import { UserError } from "../errors.ts";
import { quotePaths } from "../wording.ts";
import { CONFIG_FILES } from "./file-names.ts";
import { bareGlob, globsIn, isExclusion } from "./globs.ts";
import type { ParsedConfig } from "./parse.ts";
import { exclusionMatcher } from "./paths.ts";
import { DEFAULT_CONFIG, LIMITS, type RepositoryConfig } from "./schema.ts";

/** A commit's configuration. `file` is null if it has none. */
export type ConfigFile = ParsedConfig & { file: string | null; text: string };
type BrokenFile = Extract<ConfigFile, { problem: string }>;

/** A `!` and what follows it, in quotes or at the start of a value. */
const EXCLUSION = /["'](![^"'\n]{1,300})|(?=!)(?<=[-:[,][ \t]{0,9})(![^\s"']{1,300})/g;
const MAX_EXCLUSIONS_READ = 2000;

/**
 * The configuration to use when the base's file is broken. Throws unless the change repairs that file.
 * A change cannot set its own rules, so it gets the defaults, plus the exclusions still readable in the broken file.
 * Also throws if those and the repaired ones disagree about a changed file, since it is safe neither to send nor to skip.
 */
export function configDuringRepair(
  base: BrokenFile,
  head: ConfigFile | null,
  changedPaths: string[],
): { config: RepositoryConfig; notes: string[] } {
  // A branch from before the mistake has a readable file too, but leaves the broken one in place.
  const deciding = CONFIG_FILES.slice(0, CONFIG_FILES.indexOf(base.file ?? "") + 1);
  const isRepair = deciding.some((file) => changedPaths.includes(file) && [base.file, head?.file].includes(file));
  if (!head || !isRepair) {
    throw new UserError(
      `${base.problem} Nothing is reviewed or audited until the file is corrected or removed. The change that does so is reviewed.`,
    );
  }
  if ("problem" in head) {
    throw new UserError(`On the base branch, ${base.problem} With this change, ${head.problem} Correct it there.`);
  }
  const text = base.text.replace(/(^|\s)#.*/g, "");
  const exclusions = [
    ...new Set(Array.from(text.matchAll(EXCLUSION), ([, quoted, plain]) => quoted ?? plain?.replace(/\]$/, "") ?? "")),
  ]
    .slice(0, MAX_EXCLUSIONS_READ)
    .flatMap(globsIn)
    .filter((glob) => isExclusion(glob) && bareGlob(glob) !== "");
  const config = { ...DEFAULT_CONFIG, path_filters: [...new Set(exclusions)].slice(0, LIMITS.filters) };
  const byBase = exclusionMatcher(config);
  const byHead = exclusionMatcher({
    ...head.config,
    path_filters: head.config.path_filters.filter((glob) =>
      isExclusion(glob) ? config.path_filters.includes(glob) : text.includes(glob),
    ),
  });
  const disputed = changedPaths.filter((path) => !CONFIG_FILES.includes(path) && byBase(path) !== byHead(path));
  if (disputed.length > 0) {
    throw new UserError(
      `${base.problem} So it is unclear whether ${quotePaths(disputed, 3)} may be sent to a model. Correct the file in a change of its own.`,
    );
  }
  const note = `${base.problem} This change mends the file, and is reviewed with the defaults and the file's exclusions.`;
  return { config, notes: [note, ...head.notes.map((each) => `With this change, ${each}`)] };
}

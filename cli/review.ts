import { UserError } from "../domain/errors.ts";
import type { Report } from "../domain/report.ts";
import { interruption } from "./interruption.ts";
import { localChange } from "./local/local-change.ts";
import type { ReviewOptions } from "./local/options.ts";
import { splitPathArguments } from "./local/path-arguments.ts";
import { reviewChange } from "./local/review-change.ts";
import { exitCodeOf, print, reportOfError } from "./output/outcome.ts";
import { Progress, type Watch } from "./progress.ts";

/** A pull request says which commits to review, and has no work tree. */
const LOCAL_FLAGS = {
  base: "--base",
  head: "--head",
  uncommitted: "--uncommitted",
  staged: "--staged",
  localRules: "--local-rules",
  fix: "--fix",
} as const;

/** Returns the exit code. The last `afterDashes` of the arguments followed `--`. */
export async function review(args: string[], afterDashes: number, options: ReviewOptions): Promise<number> {
  const watch = { signal: interruption(), progress: new Progress() };
  const report = await reviewAsAsked(args, afterDashes, options, watch).catch(reportOfError);
  watch.progress.end();
  await print(report, options.format);
  return exitCodeOf(report, watch.signal);
}

async function reviewAsAsked(
  args: string[],
  afterDashes: number,
  options: ReviewOptions,
  watch: Watch,
): Promise<Report> {
  if (options.refusal) throw new UserError(options.refusal);
  const { folder, paths } = splitPathArguments(args, afterDashes);
  const flag = paths.find((path) => path.startsWith("--"));
  if (flag) throw new UserError(`${flag} follows "--", so it would be read as a path. Put the flags first.`);
  if (options.pr === undefined) {
    if (options.post) throw new UserError("--post needs a pull request to post on. Name one with --pr URL.");
    const change = await localChange(folder, { ...options, paths });
    if (args.length > 0 && paths.length === 0 && (await change.source.git(["rev-parse", "--show-prefix"])))
      watch.progress.line(`The whole change is reviewed. To narrow it to ${folder}, put "--" before that.`);
    return reviewChange(change, options, watch);
  }
  const local =
    Object.entries(LOCAL_FLAGS).find(([name]) => name in options)?.[1] ?? (args[0] && `the path ${args[0]}`);
  if (local) throw new UserError(`--pr reviews a whole pull request as its forge has it. Leave out ${local}.`);
  return (await import("./pull/review-pull.ts")).reviewPull(options.pr, options, watch);
}

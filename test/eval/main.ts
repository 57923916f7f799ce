import { dirname, join } from "node:path";
import { Command } from "commander";
import { withReviewOptions } from "../../cli/local/options.ts";
import { UserError } from "../../domain/errors.ts";
import { formatUsage } from "../../domain/spend/budget.ts";
import { packageRoot } from "../../infra/system/files.ts";
import { readManifest } from "./manifest.ts";
import { reviewCase } from "./review-case.ts";
import { type CaseScore, scoreCase, totalOf } from "./score.ts";

const SET_BY_CASES = ["base", "head", "uncommitted", "format"];

function table(total: ReturnType<typeof totalOf>, labels: string | undefined): string {
  const percent = (share: number | null) => (share === null ? "n/a" : `${Math.round(share * 100)}%`);
  const precision = (of: typeof total.reproduced) =>
    `${percent(of.precision)} (${of.found} of ${of.reported} findings)`;
  const recall = (of: typeof total.reproduced) => `${percent(of.recall)} (${of.found} of ${total.bugs} bugs)`;
  return [
    `Precision  ${precision(total)}`,
    `Recall     ${recall(total)}`,
    `Reproduced precision ${precision(total.reproduced)}, recall ${recall(total.reproduced)}`,
    `Clean      ${total.clean_passed} of ${total.clean_cases} clean changes passed with no finding`,
    `Failed     ${total.failed} of the reviews`,
    `Cost       ${formatUsage(total)}`,
    `Labels     ${labels ?? "not stated"}`,
  ].join("\n");
}

async function evaluate(args: string[]): Promise<number> {
  const own = new Command("npm run eval --")
    .option("--manifest <file>", "the cases (default: the shipped ones)")
    .option("--json", "print each case and the totals as JSON")
    .addHelpText(
      "after",
      "\nOther flags, such as `--environment auto`, go to `assay review`. Its limits hold for each case.",
    )
    .exitOverride(({ exitCode }) => process.exit(exitCode && 2));
  const flags = own.allowUnknownOption().allowExcessArguments().parse(args, { from: "user" }).args;
  const review = withReviewOptions(new Command().exitOverride(() => process.exit(2))).parse(flags, { from: "user" });
  if (review.opts().refusal) throw new UserError(review.opts().refusal);
  const clash = SET_BY_CASES.find((name) => review.getOptionValueSource(name) === "cli");
  if (clash) throw new UserError(`--${clash} does not apply to an evaluation. Leave it out.`);

  const { manifest = join(packageRoot, "test/eval/cases.yaml"), json } = own.opts();
  const { labels, cases } = readManifest(manifest);
  const scores: CaseScore[] = [];
  for (const change of cases) {
    const score = scoreCase(change.name, change.bugs, await reviewCase(change, dirname(manifest), flags));
    const told = score.error
      ? `FAILED: ${score.error}`
      : `${score.found}/${score.bugs} found, ${score.reported} reported, ${score.reproduced.reported} reproduced`;
    process.stderr.write(`[${scores.push(score)}/${cases.length}] ${change.name}: ${told}\n`);
  }
  const total = totalOf(scores);
  process.stdout.write(`${json ? JSON.stringify({ labels, total, cases: scores }, null, 2) : table(total, labels)}\n`);
  return total.failed > 0 ? 1 : 0;
}

process.exitCode = await evaluate(process.argv.slice(2)).catch((error) => {
  if (!(error instanceof UserError)) throw error;
  process.stderr.write(`${error.message}\n`);
  return 2;
});

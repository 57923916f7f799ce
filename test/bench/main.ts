import { repositories } from "../support/repository.ts";
import type { Benchmark, Figures } from "./benchmark.ts";
import { environmentBenchmarks } from "./cached-environment.ts";
import { cachedPrefix } from "./cached-prefix.ts";
import { mapBenchmarks } from "./change-map.ts";
import { cleanChangeRuns } from "./clean-change-runs.ts";
import { dailyLoopBenchmarks } from "./daily-loop.ts";
import { firstInstall } from "./first-install.ts";
import { laterReview } from "./later-review.ts";
import { listBenchmarks } from "./lists.ts";
import { pullPage, transcriptPage } from "./pages.ts";
import { proofCost } from "./proof-cost.ts";
import { proxyBenchmarks } from "./proxy.ts";
import { rereviewBytes } from "./rereview-bytes.ts";
import { reviewCommand } from "./review-command.ts";
import { reviewMemory } from "./review-memory.ts";
import { reviewScaling } from "./review-scaling.ts";
import { reviewVsFloor } from "./review-vs-floor.ts";
import { sharedSetUp } from "./shared-set-up.ts";
import { serviceSizeBenchmarks } from "./size-service.ts";
import { textSizeBenchmarks } from "./size-text.ts";
import { webhookBurst } from "./webhook-burst.ts";
import { workerBenchmarks } from "./worker-memory.ts";

const BENCHMARKS = [
  ...proxyBenchmarks,
  webhookBurst,
  reviewCommand,
  ...dailyLoopBenchmarks,
  reviewMemory,
  reviewScaling,
  reviewVsFloor,
  laterReview,
  ...mapBenchmarks,
  ...environmentBenchmarks,
  proofCost,
  sharedSetUp,
  rereviewBytes,
  cleanChangeRuns,
  cachedPrefix,
  pullPage,
  transcriptPage,
  ...listBenchmarks,
  ...textSizeBenchmarks,
  ...serviceSizeBenchmarks,
  ...workerBenchmarks,
  firstInstall,
];

type Result = Benchmark & Figures & { ratio: number };

/** A name that no benchmark has stands for all that start with it, such as `size`. */
function choose(names: string[]): Benchmark[] {
  const known = BENCHMARKS.map(({ name }) => name);
  const meant = (given: string) =>
    known.includes(given) ? [given] : known.filter((name) => name.startsWith(`${given}_`));
  const unknown = names.find((name) => meant(name).length === 0);
  const chosen = names.length === 0 ? known : names.flatMap(meant);
  if (unknown === undefined) return BENCHMARKS.filter(({ name }) => chosen.includes(name));
  process.stderr.write(`There is no benchmark "${unknown}". Choose from: ${known.join(", ")}.\n`);
  return process.exit(2);
}

/** One that fails has no row, and the others go on. */
async function measure(benchmark: Benchmark): Promise<Result[]> {
  process.stderr.write(`${Math.round(process.uptime())} s: measuring ${benchmark.name}…\n`);
  const repos = repositories();
  try {
    const figures = await benchmark.run({ repos });
    const result = { ...benchmark, ...figures, ratio: Number((figures.measured / figures.baseline).toPrecision(3)) };
    // The table comes last, and a whole run is long.
    process.stderr.write(`  ${rowOf(result).slice(1).join("  ")}\n`);
    return [result];
  } catch (error) {
    console.error(`${benchmark.name} failed:`, error);
    process.exitCode = 1;
    return [];
  } finally {
    repos.remove();
  }
}

function rowOf(result: Result): string[] {
  const figure = (value: number) =>
    `${value.toLocaleString("en-US", { maximumFractionDigits: value < 10 ? 2 : 0 })} ${result.unit}`;
  const { name, what, measured, against, baseline, ratio, target } = result;
  const verdict = target ? `${target}: ${result.meetsTarget(result) ? "met" : "MISSED"}` : "";
  return [name, what, figure(measured), against, figure(baseline), `${ratio}x`, verdict];
}

function table(results: Result[]): string {
  const rows = [["Name", "Measured", "", "Baseline", "", "Ratio", "Target"], ...results.map(rowOf)];
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column].length));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widthOf(column)))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

const args = process.argv.slice(2);
const results: Result[] = [];
for (const benchmark of choose(args.filter((arg) => arg !== "--json"))) results.push(...(await measure(benchmark)));
const ratios = Object.fromEntries(results.map(({ name, ratio }) => [name, ratio]));
process.stdout.write(`${args.includes("--json") ? JSON.stringify(ratios, null, 2) : table(results)}\n`);

import type { Finding } from "../../domain/findings/types.ts";
import type { Report } from "../../domain/report.ts";
import type { ReviewMemory } from "../../domain/review/memory.ts";
import type { RunConfig } from "../../domain/run.ts";
import { addUsage, NO_USAGE, remainingAllowance } from "../../domain/spend/budget.ts";
import { addLocalFix, type LocalFix, localFixOf } from "../../infra/db/local-fix.ts";
import { addLocalReview, reportOf } from "../../infra/db/local-review.ts";
import { knownSecrets, saveFirstOutcome } from "../../infra/db/run-data.ts";
import { getRunScope } from "../../infra/db/runs.ts";
import type { Jail } from "../../infra/jail/jail.ts";
import type { LocalWorker } from "../../worker/local-worker.ts";
import { type LocalRun, type LocalSteps, runLocally } from "./local-run.ts";
import type { PreparedChange } from "./prepare-change.ts";

/** The runs of one command, one after another. They share its limits, its time and the secrets that they found. */
export class RunSeries {
  private spent = NO_USAGE;
  private readonly transcript: Report["transcript"] = [];
  /** Those found so far, which a later run must redact too. No report holds them. */
  private secrets: string[] = [];
  private runs = 0;
  private readonly startedAt = Date.now();

  constructor(
    private readonly change: PreparedChange & LocalRun,
    private readonly worker: LocalWorker,
    private readonly jail: Jail,
  ) {}

  review(headSha: string, memory?: ReviewMemory, selected = this.change.selected): Promise<Report> {
    const config = { ...this.config, selected };
    return this.run({
      createRun: (db, repository) => addLocalReview(db, repository, this.pullAt(headSha), config, memory),
      readResult: reportOf,
    });
  }

  fix(headSha: string, findings: Finding[]): Promise<LocalFix> {
    return this.run({
      createRun: (db, repository) => addLocalFix(db, repository, this.pullAt(headSha), this.config, findings),
      readResult: localFixOf,
    });
  }

  /** The report with the usage and the transcript of all the runs. */
  withTotals(report: Report): Report {
    return { ...report, run: { ...report.run, usage: this.spent }, transcript: this.transcript };
  }

  private get config(): RunConfig {
    const { config } = this.change;
    if (this.runs === 0) return config;
    const seconds = Math.max(1, config.seconds - Math.floor((Date.now() - this.startedAt) / 1000));
    return { ...config, seconds, limits: remainingAllowance(config.limits, this.spent) };
  }

  private pullAt(headSha: string) {
    return { ...this.change.pull, headSha, baseSha: this.change.rulesSha };
  }

  private async run<Result extends LocalFix | Report>(steps: LocalSteps<Result>): Promise<Result> {
    const withSecrets: LocalSteps<Result> = {
      createRun: async (db, ...rest) => {
        const run = await steps.createRun(db, ...rest);
        if (this.secrets.length > 0)
          await saveFirstOutcome(db, { runId: run.id, part: "earlier-secrets", outcome: { secrets: this.secrets } });
        return run;
      },
      readResult: async (db, runId) => {
        this.secrets = await knownSecrets(db, (await getRunScope(db, runId)).task);
        return steps.readResult(db, runId);
      },
    };
    const result = await runLocally(this.change, this.worker, this.jail, withSecrets, this.change.id);
    const run = ++this.runs;
    this.spent = addUsage(this.spent, result.run.usage);
    this.transcript.push(...result.transcript.map((entry) => ({ ...entry, run })));
    return result;
  }
}

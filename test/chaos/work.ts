import type { Cluster } from "./cluster.ts";
import type { Evidence, ProjectEvidence } from "./evidence.ts";
import { fixesIn, isMarkedReproduced, isRefused, outcomesOf, sum, wasCapped } from "./facts.ts";
import { COMPANY_KEY } from "./model.ts";
import type { Plan } from "./plan.ts";

/** A run in which any of these is 0 proves too little. */
export interface Work {
  name: string;
  /** Set for work that each forge must have had. */
  forge?: string;
  count: number;
}

const ranOutOfTokens = ({ failure }) => /past its budget of \w+ tokens/.test(failure?.message);
const all = (projects: ProjectEvidence[], list: "pulls" | "runs" | "bill") => projects.flatMap((each) => each[list]);

export function workByForge({ forges, relay }: Cluster, evidence: Evidence): Work[] {
  return forges.flatMap(({ title: forge, counts, webhookPath }) => {
    const projects = evidence.projects.filter((project) => project.forge === forge);
    const pulls = all(projects, "pulls");
    const webhooks = relay.countsOf(webhookPath);
    return Object.entries({
      "Pull requests": pulls.length,
      Runs: all(projects, "runs").length,
      "Reviews posted": sum(pulls.map(({ reviews }) => reviews.length)),
      "Findings posted": sum(pulls.map(({ threads }) => threads.length)),
      "Checks that are green": pulls.filter(({ check }) => check?.state === "passed").length,
      "Writes whose answer was lost": counts.lostAnswers,
      "Requests refused in an outage": counts.refused,
      "Webhooks lost": webhooks.lost,
      "Webhooks doubled": webhooks.doubled,
    }).map(([name, count]) => ({ name, forge, count }));
  });
}

export function workInAll({ model }: Cluster, { jails }: Plan, { projects, layers }: Evidence): Record<string, number> {
  const [pulls, runs, bill] = (["pulls", "runs", "bill"] as const).map((list) => all(projects, list));
  const refusedBy = (policy: string) =>
    all(
      projects.filter((project) => project.policy === policy),
      "pulls",
    ).filter(isRefused).length;
  const requestsFrom = (jail: string) => bill.filter((line) => line.jail === jail).length;
  return {
    "Fixes pushed": projects.flatMap(fixesIn).length,
    "Layers stored": layers.length,
    "Findings reproduced": pulls.flatMap(({ threads }) => threads).filter(isMarkedReproduced).length,
    "Proofs run again in a re-review": runs.flatMap((run) => outcomesOf(run, "rerun")).length,
    "Fixes that failed their tests": runs
      .flatMap((run) => outcomesOf(run, "fixTests"))
      .filter(({ status }) => status === "failed").length,
    "Runs stopped by a cap on requests or dollars": runs.filter((run) => wasCapped(run) && !ranOutOfTokens(run)).length,
    "Runs stopped by their token cap": runs.filter(ranOutOfTokens).length,
    "Of those, after a relaunch": runs.filter((run) => ranOutOfTokens(run) && run.grants > 1).length,
    "Heads refused by a daily limit": refusedBy("dailyRuns"),
    "Heads refused by a dollar limit": refusedBy("dailyDollars"),
    "Jails launched again after a fault": sum(runs.map(({ grants }) => Math.max(0, grants - 1))),
    ...Object.fromEntries(jails.map((jail) => [`Model requests from ${jail}`, requestsFrom(jail)])),
    "Model requests on the company's key": model.requests.filter(
      ({ method, headers }) => method === "POST" && headers["x-api-key"] === COMPANY_KEY,
    ).length,
    "Model requests that failed": bill.filter(({ hasFailed }) => hasFailed).length,
  };
}

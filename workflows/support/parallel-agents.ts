import { CancellationScope, CancelledFailure } from "@temporalio/workflow";
import type { Ending, Part } from "../../domain/review/run.ts";
import type { Budget } from "../../domain/spend/budget.ts";
import { endingOf } from "./ending.ts";
import { runAgent } from "./run-agent.ts";
import type { Steps } from "./steps.ts";

const LANES = 4;

export interface Sharing {
  runId: string;
  seconds: number;
  /** In the order in which they should start. Each gets a share of the budget by its weight. */
  parts: { part: Part; weight: number }[];
  /** A weight that is kept back for later steps. */
  reserve: number;
}

/** Runs several agents on one budget. What one leaves unspent goes to those that start later. One that faults stops no other. */
export async function runAgentsInParallel(steps: Steps, budget: Budget, { runId, seconds, parts, reserve }: Sharing) {
  const waiting = [...parts];
  const each = Math.ceil(seconds / Math.ceil(parts.length / LANES));
  const endings: Ending[] = [];
  let findings = 0;

  async function lane(): Promise<number> {
    let used = 0;
    for (let next = waiting.shift(); next && !CancellationScope.current().consideredCancelled; next = waiting.shift()) {
      const { part, weight } = next;
      const share = weight / waiting.reduce((sum, other) => sum + other.weight, weight + reserve);
      const ending = await endingOf(async () => {
        const tally = await runAgent(steps, budget, { runId, part, share, seconds: each });
        findings += tally.findings;
        used += tally.seconds;
      });
      endings.push(ending);
    }
    return used;
  }

  const secondsLeft = Math.floor(seconds - Math.max(...(await Promise.all(Array.from({ length: LANES }, lane)))));
  if (CancellationScope.current().consideredCancelled) throw new CancelledFailure("The run was cancelled");
  const allFaulted = endings.every(({ kind }) => kind === "faulted");
  return { findings, secondsLeft, ending: (allFaulted && endings[0]) || ({ kind: "finished" } satisfies Ending) };
}

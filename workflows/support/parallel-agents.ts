import { CancellationScope, CancelledFailure } from "@temporalio/workflow";
import type { Ending, Part } from "../../domain/run.ts";
import { endingOf } from "./ending.ts";
import type { OpenRun } from "./run.ts";
import { runPart } from "./run-part.ts";

const AGENTS_AT_ONCE = 4;

/**
 * Runs several agents on one budget, starting them in order. Each gets a share by its weight, and `reserve` is a weight kept
 * back for later steps. What one leaves unspent goes to those that start later. One that faults stops no other.
 */
export async function runAgentsInParallel(run: OpenRun, parts: { part: Part; weight: number }[], reserve = 0) {
  const { seconds } = run;
  const waiting = [...parts];
  const secondsEach = Math.ceil(seconds / Math.ceil(parts.length / AGENTS_AT_ONCE));
  const endings: Ending[] = [];
  let findings = 0;

  /** Runs waiting parts one after another, and returns the seconds that they took. */
  async function lane(): Promise<number> {
    let used = 0;
    for (let next = waiting.shift(); next && !CancellationScope.current().consideredCancelled; next = waiting.shift()) {
      const { part, weight } = next;
      const share = weight / waiting.reduce((sum, other) => sum + other.weight, weight + reserve);
      const ending = await endingOf(async () => {
        const tally = await runPart(run, { part, share, seconds: secondsEach });
        findings += tally.findings;
        used += tally.seconds;
      });
      endings.push(ending);
    }
    return used;
  }

  const secondsLeft = Math.floor(
    seconds - Math.max(...(await Promise.all(Array.from({ length: AGENTS_AT_ONCE }, lane)))),
  );
  if (CancellationScope.current().consideredCancelled) throw new CancelledFailure("The run was cancelled");
  const allFaulted = endings.every(({ kind }) => kind === "faulted");
  return { findings, secondsLeft, ending: (allFaulted && endings[0]) || ({ kind: "finished" } satisfies Ending) };
}

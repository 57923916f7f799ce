import { setTimeout as sleep } from "node:timers/promises";
import { type Cluster, HEARTBEAT_SECONDS } from "./cluster.ts";
import type { Dice } from "./dice.ts";
import type { GatedStep } from "./gates.ts";
import { containersIn } from "./jails.ts";
import { FAILURES } from "./model.ts";
import { waitAtMost } from "./progress.ts";

/** Long enough for its activities and workflow tasks to be given to the other worker. */
const FREEZE_MS = (HEARTBEAT_SECONDS + 8) * 1000;
/** The longest outlasts the five quick attempts that some steps get. */
const OUTAGES_MS = [500, 3000, 20_000];
const FORGE_OUTAGES_MS = [1000, 5000, 12_000];
/** Outlasts the longest wait for a retry, on a busy machine too. */
const GATE_MS = 270_000;

async function killAndRestart(victim: Cluster["api"], dice: Dice, group: boolean): Promise<void> {
  await victim.kill({ group });
  await sleep(dice.below(2000));
  await victim.start();
}

/** Each resolves once what it struck is back. Those of the provider and the forges lie in wait, and so overlap the next. */
export const FAULTS: Record<string, (cluster: Cluster, dice: Dice) => unknown> = {
  "SIGKILL a worker": ({ workers }, dice) => killAndRestart(dice.pick(workers), dice, false),
  "SIGKILL a worker and its children": ({ workers }, dice) => killAndRestart(dice.pick(workers), dice, true),
  "SIGKILL the API": ({ api }, dice) => killAndRestart(api, dice, true),
  "SIGKILL Temporal": ({ temporal }, dice) => temporal.crash(dice.pick(OUTAGES_MS)),
  "SIGKILL PostgreSQL": ({ postgres }, dice) => postgres.crash(dice.pick(OUTAGES_MS)),
  "Freeze and thaw a worker": ({ workers }, dice) => dice.pick(workers).freeze(FREEZE_MS),
  async "SIGTERM a worker"({ workers }, dice) {
    const worker = dice.pick(workers);
    await worker.terminate();
    await worker.start();
  },
  "Fail 4 model requests": ({ model }, dice) => model.failNext(dice.shuffled(FAILURES)),
  "Take each forge down"({ forges }, dice) {
    for (const forge of forges) forge.goDown(dice.pick(FORGE_OUTAGES_MS));
  },
  "Rate-limit each stand-in forge"({ forges }) {
    for (const { world } of forges)
      world.faults?.inject({ on: /\/(repos|projects)\//, answer: "rate limit", times: 2 });
  },
};

async function findWorkerAt({ workers, gates }: Cluster, step: GatedStep, branch: string) {
  const find = () => workers.find((worker) => gates.waitingAt(step, branch).some((pid) => worker.hasJailed(pid)));
  return waitAtMost(GATE_MS, find, 400);
}

/**
 * Kills the worker whose jail waits at this gate, and opens the gate for the next. With `times` at 2, that worker stays
 * down until the other has taken the job over, which is then killed too. Returns an entry for each kill.
 */
export async function killAtGate(cluster: Cluster, step: GatedStep, branch: string, times: number, dice: Dice) {
  const victims: { hadContainer: boolean }[] = [];
  let down: Cluster["api"] | undefined;
  while (victims.length < times) {
    const victim = await findWorkerAt(cluster, step, branch);
    if (!victim) break;
    // That none is left at the end means something only if the same look finds one that runs.
    const hadContainer = victim.usesDocker && (await containersIn(cluster.docker)).length > 0;
    await victim.kill({ group: dice.pick([true, false]) });
    if (victims.push({ hadContainer }) === times) cluster.gates.open(step, branch);
    await down?.start();
    down = victim;
  }
  cluster.gates.open(step, branch);
  await down?.start();
  return victims;
}

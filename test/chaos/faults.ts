import { setTimeout as sleep } from "node:timers/promises";
import { type Cluster, HEARTBEAT_SECONDS } from "./cluster.ts";
import type { Dice } from "./dice.ts";
import type { GatedStep } from "./gates.ts";

/** Long enough for its activities and workflow tasks to be given to the other worker. */
const FREEZE_MS = (HEARTBEAT_SECONDS + 8) * 1000;
/** The longest outlasts the five quick attempts that some steps get. */
const OUTAGES_MS = [500, 3000, 20_000];
/** Outlasts the longest wait for a retry, on a busy machine too. */
const GATE_MS = 240_000;
const WRITES = [/^POST .*\/reviews$/, /^POST .*\/events$/, /^POST .*\/comments$/, /^POST .*\/pulls$/, /check-runs$/];

async function killAndRestart(victim: Cluster["api"], dice: Dice, group: boolean): Promise<void> {
  await victim.kill({ group });
  await sleep(dice.below(2000));
  await victim.start();
}

/** Each resolves once what it struck is back. Those of the provider and the forge lie in wait, and so overlap the next. */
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
  "Fail 4 model requests": ({ model }) => model.failNext(4),
  "Fail 11 forge requests"({ forge }) {
    for (const on of WRITES) forge.faults.inject({ on, answer: "502 after saving" });
    forge.faults.inject({ on: /\/repos\//, answer: "500", times: 4 });
    forge.faults.inject({ on: /\/repos\//, answer: "rate limit", times: 2 });
  },
};

/** Kills the worker whose jail waits at this gate, and opens the gate for the next. False if none comes in time. */
export async function killAtGate({ workers, gates }: Cluster, step: GatedStep, branch: string, dice: Dice) {
  const findVictim = () => workers.find((worker) => worker.isRunning(gates.pathOf(step, branch)));
  const deadline = Date.now() + GATE_MS;
  let victim = findVictim();
  for (; !victim && Date.now() < deadline; victim = findVictim()) await sleep(250);
  await victim?.kill({ group: dice.pick([true, false]) });
  gates.open(step, branch);
  await victim?.start();
  return victim !== undefined;
}

/** Whole rounds, each with every fault once. */
export function planFaults(pulls: number, dice: Dice): string[] {
  return Array.from({ length: Math.ceil(pulls / 50) }, () => dice.shuffled(Object.keys(FAULTS))).flat();
}

import { setTimeout as sleep } from "node:timers/promises";
import { backlogOf, retire } from "./calm.ts";
import type { Cluster } from "./cluster.ts";
import { diceFor } from "./dice.ts";
import { FAULTS, killAtGate } from "./faults.ts";
import { GATED, type GatedStep } from "./gates.ts";
import { jailsIn } from "./jails.ts";
import type { Plan } from "./plan.ts";
import { dealTo, type Policy } from "./policies.ts";
import { say, waitAtMost } from "./progress.ts";
import type { Project } from "./projects.ts";
import { contribute, openDemandingPull, openGreedyPull } from "./traffic.ts";

/** More would only queue, and be worked off after the last fault. */
const MAX_BACKLOG = 16;
const [DEMANDING, GREEDY] = [`${GATED}demanding`, `${GATED}greedy`];

/**
 * Each gate's worker is killed after the first fault that finds a jail there, so that none runs out of time. After the
 * fault numbered `latest`, the round waits for one.
 */
const GATES: { step: GatedStep; branch: string; latest: number; kills: number }[] = [
  { step: "set-up", branch: DEMANDING, latest: 1, kills: 1 },
  { step: "proof", branch: DEMANDING, latest: 4, kills: 1 },
  { step: "fix-test", branch: DEMANDING, latest: 7, kills: 1 },
  // Once on each worker, and so in each kind of jail. It comes last, so that every fault is followed by work.
  { step: "review", branch: GREEDY, latest: Object.keys(FAULTS).length - 1, kills: 2 },
];

/** What a storm has done so far. A run in which any count of `work` stays 0 proves too little. */
export function newRecord({ jails }: Plan) {
  const names = [
    ...GATES.map(({ step }) => `Workers killed during a ${step}`),
    "Jails seen running before a fault",
    ...(jails.includes("Docker") ? ["Workers killed while their container ran"] : []),
  ];
  return { faults: [] as string[], opened: 0, work: Object.fromEntries(names.map((name) => [name, 0])) };
}
type StormRecord = ReturnType<typeof newRecord>;

/**
 * Strikes with each fault once, while a jail waits for the model, and opens a share of the pull requests before each.
 * Two more pull requests have their workers killed at the gates. Returns what people have yet to finish.
 */
async function playRound(cluster: Cluster, plan: Plan, round: number, projects: Project[], record: StormRecord) {
  const { model, gates, workspaces } = cluster;
  const [dice, gateDice] = ["faults", "gates"].map((name) => diceFor(plan.seed, `${name} ${round}`));
  const faults = dice.shuffled(Object.keys(FAULTS));
  const projectWith = (policy: Policy) => projects.find((project) => project.policy === policy);
  const branchOf = (name: string) => `${name}-${round}`;
  const people: Promise<void>[] = [];
  const gatesAhead = [...GATES];

  for (const project of projects) await project.turnOn();
  for (const { step, branch } of GATES) gates.close(step, branchOf(branch));
  await openDemandingPull(projectWith("testedFixes"), branchOf(DEMANDING));
  for (const [index, fault] of faults.entries()) {
    const [gate] = gatesAhead;
    await waitAtMost(120_000, async () => (await backlogOf(cluster)) < MAX_BACKLOG, 500);
    // No sooner, or the faults before its gate would use its tokens up.
    if (index === faults.length - 1) await openGreedyPull(projectWith("tokenCap"), branchOf(GREEDY));
    while (people.length < (plan.pullsIn(round) * (index + 1)) / faults.length) {
      const person = contribute(projectWith(dealTo(people.length)), diceFor(plan.seed, `pull ${record.opened++}`));
      // Its failure is thrown when the round is waited for.
      person.catch(({ message }) => say(`A contributor failed: ${message}`));
      people.push(person);
    }
    await waitAtMost(15_000, model.isAnswering, 20);
    // That none is left at the end means something only if the same look finds those that run.
    const { processes, folders } = jailsIn(workspaces);
    record.work["Jails seen running before a fault"] += Math.min(processes.length, folders.length);
    await sleep(dice.below(1500));
    say(
      `${fault} (round ${round + 1} of ${plan.rounds}, ${record.opened} opened, backlog ${await backlogOf(cluster)})`,
    );
    record.faults.push(fault);
    await FAULTS[fault](cluster, dice);
    if (index < gate.latest && gates.waitingAt(gate.step, branchOf(gate.branch)).length === 0) continue;
    gatesAhead.shift();
    say(`SIGKILL the worker of a ${gate.step}`);
    const victims = await killAtGate(cluster, gate.step, branchOf(gate.branch), gate.kills, gateDice);
    record.work[`Workers killed during a ${gate.step}`] += victims.length;
    for (const { hadContainer } of victims) if (hadContainer) record.work["Workers killed while their container ran"]++;
  }
  return people;
}

/** Plays the rounds one after another. The end of each overlaps the next, under whose faults it settles. */
export async function storm(cluster: Cluster, plan: Plan, rounds: Project[][], record: StormRecord): Promise<void> {
  const everyone: Promise<void>[] = [];
  const start = performance.now();
  const over = new AbortController();
  const retiring: Promise<unknown>[] = [];
  for (const [round, projects] of rounds.entries()) {
    const people = await playRound(cluster, plan, round, projects, record);
    everyone.push(...people);
    const minutesLeft = (((performance.now() - start) / (round + 1)) * (plan.rounds - round - 1)) / 60_000;
    if (minutesLeft > 0) say(`At this pace, the other rounds take ${Math.ceil(minutesLeft)} minutes`);
    retiring.push(Promise.allSettled(people).then(() => retire(cluster, projects, over.signal)));
  }
  over.abort();
  await Promise.all([...everyone, ...retiring]);
}

import { setTimeout as sleep } from "node:timers/promises";
import type { Cluster } from "./cluster.ts";
import { diceFor } from "./dice.ts";
import { type Evidence, gatherEvidence, jailsIn } from "./evidence.ts";
import { FAULTS, killAtGate, planFaults } from "./faults.ts";
import { GATED_STEPS } from "./gates.ts";
import { INVARIANTS } from "./invariants.ts";
import { contribute, openDemandingPull } from "./traffic.ts";

/** More would only queue, and be worked off after the last fault. */
const MAX_BACKLOG = 16;
const QUIET_MS = 8000;
/** With no progress for this long, what is still wrong will stay wrong. It outlasts the longest wait for a retry. */
const STUCK_MS = 100_000;

const ROUND = Object.keys(FAULTS).length;
/** The fault of a round that each gated step follows. They lie apart, so that its pull request gets there meanwhile. */
const GATED_AFTER = [0, 3, 6];

const BACKLOG = `select (
  (select count(*) from runs where usage is null) + (select count(*) from pulls where unseen or unpublished)
)::int as backlog`;

export function say(line: string): void {
  process.stderr.write(`${process.uptime().toFixed(0).padStart(4)} s  ${line}\n`);
}

async function waitAtMost(ms: number, isDone: () => boolean | Promise<boolean>, everyMs: number): Promise<void> {
  const deadline = Date.now() + ms;
  while (Date.now() < deadline && !(await isDone())) await sleep(everyMs);
}

const backlogOf = async ({ rows }: Cluster): Promise<number> => (await rows(BACKLOG))[0].backlog;

/**
 * Opens a share of the pull requests before each fault, and strikes while a jail waits for the model.
 * Each round has one more pull request, whose worker is killed at each gated step.
 */
export async function storm(cluster: Cluster, projects, { seed, pulls }) {
  const dice = diceFor(seed, "faults");
  const plan = planFaults(pulls, dice);
  const people: Promise<void>[] = [];
  const gateDice = diceFor(seed, "gates");
  const killsAtGates = Object.fromEntries(GATED_STEPS.map((step) => [step, 0]));
  let jailsSeen = 0;
  for (const [step, fault] of plan.entries()) {
    const demanding = `demanding-${Math.floor(step / ROUND)}`;
    if (step % ROUND === 0) {
      for (const gated of GATED_STEPS) cluster.gates.close(gated, demanding);
      await openDemandingPull(projects, demanding);
    }
    await waitAtMost(60_000, async () => (await backlogOf(cluster)) < MAX_BACKLOG, 500);
    while (people.length < (pulls * (step + 1)) / plan.length)
      people.push(contribute(projects, people.length, diceFor(seed, `pull ${people.length}`)));
    await waitAtMost(15_000, cluster.model.isAnswering, 20);
    // That none is left at the end means something only if the same look finds those that run.
    const { processes, folders } = jailsIn(cluster.workspaces);
    jailsSeen += Math.min(processes.length, folders.length);
    await sleep(dice.below(1500));
    say(`${fault} (${people.length} pull requests)`);
    await FAULTS[fault](cluster, dice);
    const gated = GATED_STEPS[GATED_AFTER.indexOf(step % ROUND)];
    if (!gated) continue;
    say(`SIGKILL the worker of a ${gated}`);
    if (await killAtGate(cluster, gated, demanding, gateDice)) killsAtGates[gated]++;
  }
  await Promise.all(people);
  return { faults: plan, jailsSeen, killsAtGates };
}

/** Returns once every invariant holds and nothing moves, or once nothing has moved for long. */
export async function calm(cluster: Cluster, projects): Promise<Evidence> {
  const { model, forge } = cluster;
  const writes = () => forge.requests.filter((line) => /^(?!GET).*\/repos\//.test(line)).length;
  const progress = () => model.bill.length + writes();
  let [seen, movedAt] = [progress(), Date.now()];
  for (;;) {
    await sleep(2000);
    if (progress() !== seen) [seen, movedAt] = [progress(), Date.now()];
    const quietMs = Date.now() - movedAt;
    if (quietMs < QUIET_MS || (quietMs < STUCK_MS && (await backlogOf(cluster)) > 0)) continue;
    const evidence = await gatherEvidence(cluster, projects);
    const holds = Object.values(INVARIANTS).every((violations) => violations(evidence).length === 0);
    if (progress() === seen && (holds || quietMs > STUCK_MS)) return evidence;
  }
}

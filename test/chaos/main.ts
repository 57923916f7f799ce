import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Command, InvalidArgumentError } from "commander";
import { interruption } from "../../cli/interruption.ts";
import { type Stops, startCluster } from "./cluster.ts";
import { diceFor } from "./dice.ts";
import { INVARIANTS, workDone } from "./invariants.ts";
import { PROJECTS, setUpProjects } from "./projects.ts";
import { report } from "./report.ts";
import { calm, say, storm } from "./storm.ts";

const between = (least: number, most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
};

const options = new Command("npm run chaos --")
  .option("--seed <number>", "decides the faults and their order", between(0, 1e9), randomInt(1e6))
  .option("--pulls <number>", "how many pull requests to open", between(4 * PROJECTS, 1000), 200)
  .parse()
  .opts();

async function run(root: string, stops: Stops) {
  say(`Seed ${options.seed}, ${options.pulls} pull requests`);
  const cluster = await startCluster(root, diceFor(options.seed, "model"), stops);
  const projects = await setUpProjects(cluster, options.pulls);
  const { faults, jailsSeen, killsAtGates } = await storm(cluster, projects, options);
  say("Waiting for quiet");
  const evidence = await calm(cluster, projects);
  const { status } = await cluster.admin.get("/repos").catch(() => ({ status: "nothing" }));
  await Promise.all(cluster.processes.map((each) => each.terminate()));
  say("Done");
  const kills = Object.entries(killsAtGates).map(([step, count]) => [`Workers killed during a ${step}`, count]);
  const work = { ...workDone(evidence), ...Object.fromEntries(kills), "Jails seen running before a fault": jailsSeen };
  const verdicts: [string, string[]][] = [
    ...Object.entries(INVARIANTS).map(([name, violations]) => [name, violations(evidence)]),
    [
      "Every process recovered, and stopped only when told",
      [
        ...cluster.processes.flatMap(({ mishaps }) => mishaps),
        ...(status === 200 ? [] : [`The API answers ${status}`]),
      ],
    ],
    ["Every kind of work was done", Object.keys(work).filter((name) => work[name] === 0)],
  ];
  return { faults, work, verdicts };
}

const minutes = 10 + Math.ceil(options.pulls / 8);
const root = mkdtempSync(join(tmpdir(), "assay-chaos-"));
const stops: Stops = [];
const { faults, work, verdicts } = await Promise.race([
  run(root, stops),
  once(interruption(), "abort").then(() => Promise.reject(new Error("It was interrupted."))),
  sleep(minutes * 60_000).then(() => Promise.reject(new Error(`It took more than ${minutes} minutes.`))),
]).catch((error) => ({ faults: [], work: {}, verdicts: [["The run came to its end", [error.stack]]] }));
for (const stop of stops.reverse()) await stop().catch((error) => say(`A part did not stop: ${error.message}`));

const hasPassed = verdicts.every(([, violations]) => violations.length === 0);
const doomed = hasPassed ? [""] : readdirSync(root).filter((name) => !name.endsWith(".log"));
for (const name of doomed) rmSync(join(root, name), { recursive: true, force: true });
if (!hasPassed) say(`The logs are in ${root}`);
process.stdout.write(report(faults, work, verdicts), () => process.exit(hasPassed ? 0 : 1));

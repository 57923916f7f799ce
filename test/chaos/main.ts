import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { interruption } from "../../cli/interruption.ts";
import { calm } from "./calm.ts";
import { type Stops, startCluster } from "./cluster.ts";
import { judge, type Verdict } from "./invariants.ts";
import { readPlan } from "./plan.ts";
import { said, say } from "./progress.ts";
import { setUpProjects } from "./projects.ts";
import { report, titleOf } from "./report.ts";
import { newRecord, storm } from "./storm.ts";
import { type Work, workByForge, workInAll } from "./work.ts";

const plan = readPlan();
const root = mkdtempSync(join(tmpdir(), "assay-chaos-"));
const stops: Stops = [];
const record = newRecord(plan);
const save = (name: string, value: unknown) => writeFileSync(join(root, name), JSON.stringify(value, null, 1));

async function run(): Promise<{ work: Work[]; verdicts: Verdict[] }> {
  say(`Seed ${plan.seed}, ${plan.pulls} pull requests, in ${root}. It gives up after ${plan.minutes} minutes.`);
  const cluster = await startCluster(root, plan, stops);
  stops.push(async () => save("bill.json", cluster.model.bill));
  say("Adding repositories");
  const rounds = await setUpProjects(cluster, plan);
  await storm(cluster, plan, rounds, record);
  const evidence = await calm(cluster, rounds.flat());
  save("evidence.json", evidence);
  const { status } = await cluster.admin.get("/repos").catch(() => ({ status: "nothing" }));
  await Promise.all(cluster.processes.map((each) => each.terminate()));
  say("Done");
  const inAll = Object.entries({ ...workInAll(cluster, plan, evidence), ...record.work });
  const work = [...workByForge(cluster, evidence), ...inAll.map(([name, count]) => ({ name, count }))];
  const mishaps = cluster.processes.flatMap((each) => each.mishaps);
  const verdicts = [
    ...judge(evidence),
    {
      name: "Every process recovered, and stopped only when told",
      violations: [...mishaps, ...(status === 200 ? [] : [`The API answers ${status}`])],
    },
    { name: "Every kind of work was done", violations: work.filter(({ count }) => count === 0).map(titleOf) },
  ];
  return { work, verdicts };
}

const { work, verdicts } = await Promise.race([
  run(),
  // A listener keeps the process alive, so that its servers are still stopped and its logs kept.
  new Promise<never>((_, reject) => process.on("uncaughtException", reject)),
  once(interruption(), "abort").then(() => Promise.reject(new Error("It was interrupted."))),
  sleep(plan.minutes * 60_000).then(() => Promise.reject(new Error(`It took more than ${plan.minutes} minutes.`))),
]).catch((error) => ({ work: [], verdicts: [{ name: "The run came to its end", violations: [error.stack] }] }));
for (const stop of stops.reverse()) await stop().catch((error) => say(`A part did not stop: ${error.message}`));

const hasPassed = verdicts.every(({ violations }) => violations.length === 0);
save("verdicts.json", verdicts);
writeFileSync(join(root, "progress.log"), said.join(""));
for (const name of hasPassed ? [""] : ["product", "workspaces"])
  rmSync(join(root, name), { recursive: true, force: true });
if (!hasPassed) say(`The logs, the evidence and the databases are in ${root}`);
process.stdout.write(report(plan, record.faults, work, verdicts), () => process.exit(hasPassed ? 0 : 1));

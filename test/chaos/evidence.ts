import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { procFile } from "../support/command.ts";
import type { Cluster } from "./cluster.ts";
import { storedLayers } from "./environment.ts";
import { CARELESS, WRONG } from "./model.ts";

const RUNS = `
  select slug, tasks.kind as job, runs.state, runs.failure, runs.usage, workflow_id as name,
    runs.head_sha as commit, commit_sha as "fixCommit", booked.*,
    (select count(*)::int from grants where run_id = runs.id::text) as grants,
    (select coalesce(jsonb_object_agg(part, outcome), '{}') from outcomes where run_id = runs.id) as outcomes
  from runs
  join tasks on tasks.id = task_id
  join repositories on repositories.id = tasks.repository_id,
  lateral (
    select count(*)::int as bookings, coalesce(sum(usd), 0) as "bookedUsd"
    from bookings join grants on grants.id = grant_id where run_id = runs.id::text
  ) booked`;

async function pullsOf({ slug, repository, isLimited, settings }) {
  const pulls = [];
  for (const pull of await repository.pulls()) {
    const { number } = pull;
    const commit = await repository.tip(pull.head);
    const math = await repository.read(pull.head, "math.js");
    pulls.push({
      ...{ ...pull, slug, isLimited, settings, commit, name: `${slug}#${number}` },
      hasBug: math.includes(WRONG),
      hasCarelessFix: math.includes(CARELESS),
      check: (await repository.checks(commit))[0],
      reviews: await repository.reviews(number),
      threads: await repository.threads(number),
      comments: await repository.comments(number),
    });
  }
  return pulls;
}

/** A running worker keeps a few unpacked layers among the workspaces, under a name that holds its process id. */
const isKeptLayer = (workspaces: string, name: string) =>
  existsSync(join(workspaces, name, "home")) && procFile(Number(name.split("-")[3]), "cmdline") !== "";

/** Bubblewrap's command line names its workspace, and all inside a jail ends with it. */
export function jailsIn(workspaces: string): { processes: string[]; folders: string[] } {
  const pids = readdirSync("/proc").map(Number).filter(Boolean);
  return {
    processes: pids.filter((pid) => procFile(pid, "cmdline").includes(workspaces)).map((pid) => `process ${pid}`),
    folders: readdirSync(workspaces).filter((name) => name.startsWith("assay-jail-") && !isKeptLayer(workspaces, name)),
  };
}

/** What the forge, the provider, the inbox and the machine hold, beside what Assay has recorded. */
export async function gatherEvidence(cluster: Cluster, projects) {
  const { model, forge, inbox, workflows, workspaces, workers } = cluster;
  const withRecords = async (project) => ({
    ...project,
    commits: project.repository.commits(),
    quota: await workflows.getHandle(`${project.slug}/quota`).query("quota"),
  });
  const withCheck = async (run) => {
    const [check] = await projects.find(({ slug }) => slug === run.slug).repository.checks(run.commit);
    return { ...run, check };
  };
  return {
    projects: await Promise.all(projects.map(withRecords)),
    pulls: (await Promise.all(projects.map(pullsOf))).flat(),
    // Read before the bookings, which come first.
    bill: [...model.bill],
    runs: await Promise.all((await cluster.rows(RUNS)).map(withCheck)),
    mail: (await inbox.messages()).map(({ raw }) => ({
      id: /^Message-ID: (.*)/im.exec(raw)?.[1],
      slug: /^Subject: \[(.*?)\]/m.exec(raw)?.[1],
    })),
    leftovers: Object.values(jailsIn(workspaces)).flat(),
    layers: workers.flatMap(({ home }) => storedLayers(home)),
    malformed: [...forge.faults.violations, ...model.requests.flatMap(({ violation }) => violation ?? [])],
  };
}

export type Evidence = Awaited<ReturnType<typeof gatherEvidence>>;

import { execFile } from "node:child_process";
import { tmpdir } from "node:os";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { withTemporaryFolder } from "../../infra/system/files.ts";
import { GIT_ENV } from "../support/forges/bare-repository.ts";
import type { Cluster } from "./cluster.ts";
import { storedLayers } from "./environment.ts";
import { containersIn, jailsIn } from "./jails.ts";
import { CARELESS, WRONG } from "./model.ts";
import type { Project } from "./projects.ts";

const PROJECTS_AT_ONCE = 4;

const RUNS = `
  select tasks.kind as job, runs.state, runs.failure, runs.usage, workflow_id as name,
    runs.head_sha as commit, commit_sha as "fixCommit", booked.*,
    (select count(*)::int from grants where run_id = runs.id::text) as grants,
    (select coalesce(jsonb_object_agg(part, outcome), '{}') from outcomes where run_id = runs.id) as outcomes
  from runs
  join tasks on tasks.id = task_id
  join repositories on repositories.id = tasks.repository_id,
  lateral (
    select count(*)::int as bookings, coalesce(sum(usd), 0) as "bookedUsd", coalesce(sum(tokens), 0)::int as "bookedTokens"
    from bookings join grants on grants.id = grant_id where run_id = runs.id::text
  ) booked
  where slug = $1`;

/** What a clone of the forge's repository holds. It takes a few commands, however many branches there are. */
function readClone(url: string) {
  return withTemporaryFolder(
    tmpdir(),
    async (cwd) => {
      const git = async (...args: string[]) => (await promisify(execFile)("git", args, { cwd, env: GIT_ENV })).stdout;
      await git("clone", "--quiet", "--bare", "--template=", url, ".");
      const refs = (await git("branch", "--format=%(refname:short) %(objectname)")).trim().split("\n");
      const tips = new Map(refs.map((line) => line.split(" ") as [string, string]));
      const log = await git("log", "--branches", "--format=%H:%P:%B%x00");
      const sums = await git("grep", "add", ...tips.values(), "--", "math.js");
      return {
        tips,
        commits: [...log.matchAll(/(\w+):([\w ]*):([^\0]*)\0/g)].map(([, id, parent, message]) => ({
          id,
          parent,
          message,
        })),
        mathAt: new Map([...sums.matchAll(/^(\w+):math\.js:(.*)/gm)].map(([, commit, text]) => [commit, text])),
      };
    },
    "assay-chaos-clone-",
  );
}

async function mailOf({ inbox }: Cluster) {
  return (await inbox.messages()).map(({ raw }) => ({
    id: /^Message-ID: (.*)/im.exec(raw)?.[1],
    slug: /^Subject: \[(.*?)\]/m.exec(raw)?.[1],
  }));
}

/** What the forge, the provider and the inbox hold of one repository, beside what Assay has recorded. */
export async function gatherProject(cluster: Cluster, project: Project, mail = mailOf(cluster)) {
  const { slug, forge, repository, policy, settings, isLimited } = project;
  const mailIds = (await mail).filter((message) => message.slug === slug).map(({ id }) => id);
  // Read before the branches, which come first.
  const listed = await repository.pulls();
  const { tips, commits, mathAt } = await readClone(forge.cloneUrl(slug));
  const checks = new Map();
  const checkOf = async (commit: string) =>
    checks.get(commit) ?? checks.set(commit, (await repository.checks(commit))[0]).get(commit);
  const pulls = [];
  for (const pull of listed) {
    const { number } = pull;
    const commit = tips.get(pull.head);
    pulls.push({
      ...{ ...pull, commit, name: `${slug}#${number}` },
      hasBug: mathAt.get(commit).includes(WRONG),
      hasCarelessFix: mathAt.get(commit).includes(CARELESS),
      check: await checkOf(commit),
      reviews: await repository.reviews(number),
      threads: await repository.threads(number),
      comments: await repository.comments(number),
    });
  }
  // Read before the bookings, which come first.
  const bill = cluster.model.bill.filter((line) => line.repository === slug);
  const runs = await cluster.rows(RUNS, slug);
  for (const run of runs) run.check = await checkOf(run.commit);
  const quota = await cluster.workflows.getHandle(`${slug}/quota`).query("quota");
  return { slug, forge: forge.title, policy, settings, isLimited, commits, pulls, bill, runs, quota, mailIds };
}

/** The evidence of each repository, and what is left on the machine. */
export async function gatherEvidence(cluster: Cluster, projects: Project[]) {
  const { model, forges, workspaces, workers, docker } = cluster;
  const mail = mailOf(cluster);
  const slugs = new Set(projects.map(({ slug }) => slug));
  return {
    projects: await pLimit(PROJECTS_AT_ONCE).map(projects, (project) => gatherProject(cluster, project, mail)),
    leftovers: Object.values(jailsIn(workspaces)).flat(),
    containers: docker ? await containersIn(docker) : null,
    layers: workers.flatMap(({ home }) => storedLayers(home)),
    malformed: [
      ...forges.flatMap(({ world }) => world.faults?.violations ?? []),
      ...model.requests.flatMap(({ violation }) => violation ?? []),
      ...model.bill.filter(({ repository }) => !slugs.has(repository)).map((line) => JSON.stringify(line)),
    ],
  };
}

export type ProjectEvidence = Awaited<ReturnType<typeof gatherProject>>;
export type Evidence = Awaited<ReturnType<typeof gatherEvidence>>;

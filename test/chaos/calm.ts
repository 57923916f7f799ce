import { setTimeout as sleep } from "node:timers/promises";
import type { Cluster } from "./cluster.ts";
import { type Evidence, gatherEvidence, gatherProject } from "./evidence.ts";
import { INVARIANTS, judge } from "./invariants.ts";
import { say } from "./progress.ts";
import type { Project } from "./projects.ts";

const QUIET_MS = 8000;
/** With no progress for this long, what is still wrong will stay wrong. It outlasts the longest wait for a retry. */
const STUCK_MS = 150_000;
const RETIRING = { tries: 20, everyMs: 30_000 };
const SAY_EVERY_MS = 30_000;

const BACKLOG = `select (
  (select count(*) from runs join tasks on tasks.id = task_id join repositories on repositories.id = tasks.repository_id
    where usage is null and slug = coalesce($1, slug)) +
  (select count(*) from pulls join repositories on repositories.id = repository_id
    where (unseen or unpublished) and slug = coalesce($1, slug))
)::int as backlog`;

/** How much Assay knows that it has yet to do, in one repository or in all. */
export async function backlogOf({ rows }: Cluster, slug: string | null = null): Promise<number> {
  return (await rows(BACKLOG, slug))[0].backlog;
}

/** Turns reviews off if the repository has settled. Returns why not. */
async function turnOffIfSettled(cluster: Cluster, project: Project): Promise<string | undefined> {
  if ((await backlogOf(cluster, project.slug)) > 0) return "It has a backlog.";
  const evidence = await gatherProject(cluster, project);
  const [violation] = Object.values(INVARIANTS).flatMap((violations) => violations(evidence));
  if (violation) return violation;
  if ((await backlogOf(cluster, project.slug)) > 0) return "It has a backlog.";
  await project.turnOff();
}

/**
 * Turns reviews off in each repository of a past round once it has settled. Otherwise catch-ups would read every pull
 * request of the run over and over. All are judged again at the end.
 */
export async function retire(cluster: Cluster, projects: Project[], signal: AbortSignal): Promise<void> {
  const unsettled = new Map(projects.map((project) => [project, ""]));
  for (let tries = 0; tries < RETIRING.tries && unsettled.size > 0; tries++) {
    if (!(await sleep(RETIRING.everyMs, true, { signal }).catch(() => false))) return;
    for (const project of unsettled.keys()) {
      // Any server may be down just now.
      const reason = await turnOffIfSettled(cluster, project).catch(String);
      if (reason) unsettled.set(project, reason);
      else unsettled.delete(project);
    }
  }
  if (unsettled.size === 0) say("Every invariant holds in the repositories of a past round");
  for (const [{ slug }, reason] of unsettled) say(`${slug} has not settled: ${reason}`);
}

/** Returns once every invariant holds and nothing moves, or once nothing has moved for long. */
export async function calm(cluster: Cluster, projects: Project[]): Promise<Evidence> {
  const { model, forges } = cluster;
  const progress = () => forges.reduce((sum, { counts }) => sum + counts.writes, model.bill.length);
  let [seen, movedAt, saidAt] = [progress(), Date.now(), 0];
  for (;;) {
    await sleep(2000);
    if (progress() !== seen) [seen, movedAt] = [progress(), Date.now()];
    const quietMs = Date.now() - movedAt;
    const backlog = await backlogOf(cluster);
    if (Date.now() - saidAt > SAY_EVERY_MS) {
      say(`Waiting for quiet (backlog ${backlog})`);
      saidAt = Date.now();
    }
    const isBusy = backlog > 0 || !forges.every((forge) => forge.isUp());
    if (quietMs < (isBusy ? STUCK_MS : QUIET_MS)) continue;
    const evidence = await gatherEvidence(cluster, projects);
    const holds = judge(evidence).every(({ violations }) => violations.length === 0);
    if (progress() === seen && (holds || quietMs > STUCK_MS)) return evidence;
  }
}

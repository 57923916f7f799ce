import { isActive } from "../../domain/run.ts";
import { INSTALLED } from "./environment.ts";
import type { Evidence, ProjectEvidence } from "./evidence.ts";
import {
  fixesIn,
  type Invariants,
  isFor,
  isMarkedReproduced,
  isRefused,
  outcomesOf,
  reviewedCommits,
  wasCapped,
  when,
} from "./facts.ts";
import { SPEND_INVARIANTS } from "./spend-invariants.ts";

const repeated = (values: string[]) => values.filter((value, index) => values.indexOf(value) !== index);
const isFixReport = ({ body }) => /The fix from|The patch (of|waits)/.test(body);
/** The finished runs of this job, if the repository has an environment. */
const runsWithCode = ({ runs, settings }: ProjectEvidence, job: string) =>
  runs.filter((run) => settings.environment && run.job === job && run.state === "ready");

/** They are the same on every forge. Each sees one repository, so its cost does not grow with the whole run. */
export const INVARIANTS: Invariants = {
  "Every accepted run concluded, on the forge too": ({ runs }) =>
    runs
      .filter(({ state, usage, check }) => isActive(state) || !usage || check?.state === "pending")
      .map(({ name, state, check }) => `${name} is ${state}, and its check ${check?.state}`),

  "Every head was reviewed, or refused by a limit": ({ pulls, runs, isLimited }) =>
    pulls.flatMap((pull) => {
      const reviews = runs.filter(isFor({ ...pull, job: "review" }));
      // The day's dollars can run out under a review that was admitted, which is then cancelled.
      const isSettled = isRefused(pull)
        ? isLimited && reviews.every(({ state }) => state === "cancelled")
        : reviews.length > 0;
      const isShown = pull.check && pull.check.state !== "pending";
      return when(!isSettled || !isShown, `${pull.name} shows ${JSON.stringify(pull.check)}`);
    }),

  "Only a cap or a push made a run fail": ({ runs, isLimited }) =>
    runs
      .filter((run) =>
        run.state === "failed"
          ? !wasCapped(run) && !/has moved since/.test(run.failure.message)
          : !isLimited && /limit reached/.test(run.failure?.title),
      )
      .map(({ name, failure }) => `${name}: ${failure.message}`),

  "A check is green just if its head was read and has no bug": ({ pulls }) =>
    pulls.flatMap((pull) => {
      const deservesPass = !pull.hasBug && reviewedCommits(pull).includes(pull.commit);
      return when(deservesPass !== (pull.check?.state === "passed"), `${pull.name} is ${pull.check?.state}`);
    }),

  "Every finished review and fix is on the forge": ({ runs, pulls, commits }) => {
    const reviewed = new Set(pulls.flatMap(reviewedCommits));
    const pushed = new Set(commits.map(({ id }) => id));
    return runs
      .filter((run) => run.state === "ready")
      .filter((run) => !(run.job === "fix" ? pushed.has(run.fixCommit) : reviewed.has(run.commit)))
      .map(({ name }) => `${name} is missing`);
  },

  "Autofix mended every bug that no limit kept from it": ({ pulls, runs, settings, isLimited }) =>
    pulls
      .filter(({ hasBug }) => settings.autofix && !isLimited && hasBug)
      .filter(({ head }) => !pulls.some((fix) => fix.base === head && !fix.hasBug))
      .filter(({ commit }) => !runs.some((run) => run.commit === commit && wasCapped(run)))
      .map(({ name }) => `${name} still has its bug`),

  "Every finding whose proof holds was reproduced, once": (evidence) => {
    const { settings, pulls, runs } = evidence;
    // A review that used its last request has none for a verifier.
    const isExcused = runs.some((run) => !wasCapped(run) && run.bookings >= settings.requests_per_review);
    return [
      ...runsWithCode(evidence, "review").flatMap((run) => {
        const claims = outcomesOf(run, "judgements").length;
        const statuses = outcomesOf(run, "evidence").map(({ status }) => status);
        const isSound = statuses.length === claims && statuses.every((status) => status === "reproduced");
        return when(!isSound, `${run.name} has ${claims} proofs, and ${JSON.stringify(statuses)}`);
      }),
      ...pulls
        .filter(({ threads }) => settings.environment && !isExcused && !threads.every(isMarkedReproduced))
        .map(({ name }) => `${name} shows a finding that is not reproduced`),
    ];
  },

  "Every jail had its whole environment": (evidence) => [
    ...evidence.bill
      .filter(({ installed }) => installed !== (evidence.settings.environment ? INSTALLED : 0))
      .map(({ job, branch, installed }) => `The ${job} of ${evidence.slug} ${branch} had ${installed} installed files`),
    ...runsWithCode(evidence, "review").flatMap((run) => {
      const seen = outcomesOf(run, "check").flatMap(({ head, base = head }) => [head.output, base.output]);
      const isWhole = seen.length > 0 && seen.every((output) => Number(output) === INSTALLED);
      return when(!isWhole, `The check of ${run.name} printed ${JSON.stringify(seen)}`);
    }),
  ],

  "No fix was pushed untested": (evidence) => [
    ...runsWithCode(evidence, "fix")
      .filter((run) => !outcomesOf(run, "fixTests").some(({ status }) => status === "passed"))
      .map(({ name }) => `${name} passed no tests`),
    ...evidence.pulls.filter(({ hasCarelessFix }) => hasCarelessFix).map(({ name }) => `${name} has a wrong fix`),
  ],

  "Nothing stands posted twice": ({ pulls }) =>
    pulls.flatMap((pull) => [
      ...repeated(reviewedCommits(pull)).map((commit) => `${pull.name} has two reviews of ${commit}`),
      // A pull request has one bug at most.
      ...when(pull.threads.length > 1, `${pull.name} has ${pull.threads.length} threads`),
      ...when(pull.threads[0]?.replies.length > 1, `${pull.name} has a repeated reply`),
      ...when(pull.comments.filter((each) => !isFixReport(each)).length > 1, `${pull.name} has two summaries`),
      ...when(pull.comments.filter(isFixReport).length > 1, `${pull.name} has two reports of a fix`),
    ]),

  "Nothing was pushed or opened twice": (evidence) =>
    [
      ...repeated(fixesIn(evidence).map(({ parent }) => `${parent} has two fixes`)),
      ...repeated(fixesIn(evidence).map(({ message }) => message)),
      ...repeated(evidence.pulls.flatMap(({ base }) => (base === "main" ? [] : `${base} has two fix pull requests`))),
    ].map((complaint) => `${evidence.slug}: ${complaint}`),

  ...SPEND_INVARIANTS,
};

export interface Verdict {
  name: string;
  /** Set for an invariant that is checked on each forge. */
  forge?: string;
  violations: string[];
}

export function judge({ projects, leftovers, containers, layers, malformed }: Evidence): Verdict[] {
  const forges = [...new Set(projects.map(({ forge }) => forge))];
  const unfinished = layers.filter(({ isWhole }) => !isWhole).map(({ path }) => `${path} is unfinished`);
  return [
    ...Object.entries(INVARIANTS).flatMap(([name, violationsIn]) =>
      forges.map((forge) => {
        const violations = projects.filter((project) => project.forge === forge).flatMap(violationsIn);
        return { name, forge, violations };
      }),
    ),
    { name: "No half-made layer is left", violations: unfinished },
    { name: "No jail or workspace is left", violations: leftovers },
    ...(containers ? [{ name: "No container or volume is left", violations: containers }] : []),
    { name: "Every request kept to its API's rules", violations: malformed },
  ];
}

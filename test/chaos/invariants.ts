import { isActive } from "../../domain/run.ts";
import { INSTALLED } from "./environment.ts";
import type { Evidence } from "./evidence.ts";

const ROUNDING = 1e-6;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const usdOf = (bill: Evidence["bill"]) => sum(bill.map(({ usd }) => usd));
const repeated = (values: string[]) => values.filter((value, index) => values.indexOf(value) !== index);
const when = (isBroken: unknown, complaint: string) => (isBroken ? [complaint] : []);
const isFor = (one) => (other) => one.commit === other.commit && one.job === other.job;
const isRefused = ({ check }) => check?.state === "failed" && /limit reached/.test(check.title);
const wasCapped = ({ failure }) => /so it was stopped/.test(failure?.message);
const reviewedCommits = ({ reviews }) => reviews.map(({ body }) => /Read (\w{40})/.exec(body)?.[1]);
const fixesIn = ({ commits }) => commits.filter(({ message }) => message.includes("Assay-Run:"));
const isSpent = (run, { slug, settings }) =>
  run.slug === slug && !wasCapped(run) && run.bookings >= settings.requests_per_review;
const isMarkedReproduced = ({ body }) => body.includes("🧪 reproduced");
const isFixReport = ({ body }) => /The fix from|The patch (of|waits)/.test(body);
/** Those of the repositories that have an environment. */
const runsWithCode = ({ runs, projects }: Evidence) =>
  runs.filter((run) => projects.some(({ slug, settings }) => slug === run.slug && settings.environment));
const outcomesOf = ({ outcomes }, kind: string) => Object.values(outcomes).flatMap((outcome) => outcome[kind] ?? []);

/** The provider's bill, by the run that each line names. */
function billsByRun(bill: Evidence["bill"]) {
  const firsts = bill.filter((line) => bill.find(isFor(line)) === line);
  return firsts.map((first) => ({
    ...first,
    name: `The ${first.job} of ${first.repository} ${first.branch} at ${first.commit}`,
    requests: bill.filter((line) => isFor(first)(line) && !line.hasFailed).length,
    usd: usdOf(bill.filter(isFor(first))),
  }));
}

/** Each gives its violations. */
export const INVARIANTS: Record<string, (evidence: Evidence) => string[]> = {
  "Every accepted run concluded, on the forge too": ({ runs }) =>
    runs
      .filter(({ state, usage, check }) => isActive(state) || !usage || check?.state === "pending")
      .map(({ name, state, check }) => `${name} is ${state}, and its check ${check?.state}`),

  "Every head was reviewed, or refused by a limit": ({ pulls, runs }) =>
    pulls.flatMap((pull) => {
      const reviews = runs.filter(isFor({ ...pull, job: "review" }));
      // The day's dollars can run out under a review that was admitted, which is then cancelled.
      const isSettled = isRefused(pull)
        ? pull.isLimited && reviews.every(({ state }) => state === "cancelled")
        : reviews.length > 0;
      const isShown = pull.check && pull.check.state !== "pending";
      return when(!isSettled || !isShown, `${pull.name} shows ${JSON.stringify(pull.check)}`);
    }),

  "Only a cap or a push made a run fail": ({ runs }) =>
    runs
      .filter((run) => run.state === "failed" && !wasCapped(run) && !/has moved since/.test(run.failure.message))
      .map(({ name, failure }) => `${name}: ${failure.message}`),

  "A check is green just if its head was read and has no bug": ({ pulls }) =>
    pulls.flatMap((pull) => {
      const deservesPass = !pull.hasBug && reviewedCommits(pull).includes(pull.commit);
      return when(deservesPass !== (pull.check?.state === "passed"), `${pull.name} is ${pull.check?.state}`);
    }),

  "Every finished review and fix is on the forge": ({ runs, pulls, projects }) => {
    const reviewed = pulls.flatMap(reviewedCommits);
    const isPushed = ({ slug, fixCommit }) =>
      projects.find((each) => each.slug === slug).repository.hasCommit(fixCommit);
    return runs
      .filter((run) => run.state === "ready" && !(run.job === "fix" ? isPushed(run) : reviewed.includes(run.commit)))
      .map(({ name }) => `${name} is missing`);
  },

  "Autofix mended every bug that no limit kept from it": ({ pulls, runs }) =>
    pulls
      .filter(({ settings, isLimited, hasBug }) => settings.autofix && !isLimited && hasBug)
      .filter(({ slug, head }) => !pulls.some((fix) => fix.slug === slug && fix.base === head && !fix.hasBug))
      .filter(({ commit }) => !runs.some((run) => run.commit === commit && wasCapped(run)))
      .map(({ name }) => `${name} still has its bug`),

  "Every finding whose proof holds was reproduced, once": (evidence) => [
    ...runsWithCode(evidence)
      .filter((run) => run.job === "review" && run.state === "ready")
      .flatMap((run) => {
        const claims = outcomesOf(run, "judgements").length;
        const statuses = outcomesOf(run, "evidence").map(({ status }) => status);
        const isSound = statuses.length === claims && statuses.every((status) => status === "reproduced");
        return when(!isSound, `${run.name} has ${claims} proofs, and ${JSON.stringify(statuses)}`);
      }),
    ...evidence.pulls
      .filter(({ settings, threads }) => settings.environment && !threads.every(isMarkedReproduced))
      // A review that used its last request has none for a verifier.
      .filter((pull) => !evidence.runs.some((run) => isSpent(run, pull)))
      .map(({ name }) => `${name} shows a finding that is not reproduced`),
  ],

  "Every jail had its whole environment, and no half-made layer is left": (evidence) => [
    ...evidence.bill
      .filter(({ repository, installed }) => {
        const { settings } = evidence.projects.find(({ slug }) => slug === repository);
        return installed !== (settings.environment ? INSTALLED : 0);
      })
      .map(({ job, branch, installed }) => `The ${job} of ${branch} had ${installed} installed files`),
    ...runsWithCode(evidence)
      .filter((run) => run.job === "review" && run.state === "ready")
      .flatMap((run) => {
        const seen = outcomesOf(run, "check").flatMap(({ head, base = head }) => [head.output, base.output]);
        const isWhole = seen.length > 0 && seen.every((output) => Number(output) === INSTALLED);
        return when(!isWhole, `The check of ${run.name} printed ${JSON.stringify(seen)}`);
      }),
    ...evidence.layers.filter(({ isWhole }) => !isWhole).map(({ path }) => `${path} is unfinished`),
  ],

  "No fix was pushed untested": (evidence) => [
    ...runsWithCode(evidence)
      .filter((run) => run.job === "fix" && run.state === "ready")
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

  "Nothing was pushed or opened twice": ({ projects, pulls }) => [
    ...repeated(projects.flatMap(fixesIn).map(({ parent }) => parent)).map((commit) => `${commit} has two fixes`),
    ...repeated(projects.flatMap((each) => fixesIn(each).map(({ message }) => `${each.slug}: ${message}`))),
    ...repeated(pulls.filter(({ base }) => base !== "main").map(({ base }) => `${base} has two fix pull requests`)),
  ],

  "No request reached the provider unbooked": ({ bill, runs }) =>
    billsByRun(bill).flatMap((billed) => {
      const { bookings = 0, bookedUsd = 0 } = runs.find(isFor(billed)) ?? {};
      const complaint = `${billed.name} sent ${billed.requests} for $${billed.usd}, and booked ${bookings} for $${bookedUsd}`;
      return when(billed.requests > bookings || billed.usd > bookedUsd + ROUNDING, complaint);
    }),

  "No cap was passed": ({ bill, projects }) =>
    projects.flatMap(({ slug, settings }) => {
      const runs = billsByRun(bill).filter(({ repository }) => repository === slug);
      return [
        ...when(runs.length > settings.daily_limit, `${slug} had ${runs.length} runs`),
        ...when(usdOf(runs) > settings.usd_per_day + ROUNDING, `${slug} spent $${usdOf(runs)}`),
        ...runs
          .filter(({ requests, usd }) => requests > settings.requests_per_review || usd > settings.usd_per_review)
          .map(({ name, requests, usd }) => `${name} sent ${requests} for $${usd}`),
      ];
    }),

  "The day's counts are true, and nothing stays reserved": ({ projects, runs }) =>
    projects.flatMap(({ slug, quota: { runs: counted, usdSpent, usdReserved } }) => {
      const own = runs.filter((run) => run.slug === slug);
      const usd = sum(own.map(({ bookedUsd }) => bookedUsd));
      const paid = own.filter(({ bookedUsd }) => bookedUsd > 0).length;
      const complaint = `${slug} counts ${counted} of ${paid} runs and $${usdSpent} of $${usd}, with $${usdReserved} reserved`;
      return when(counted !== paid || Math.abs(usdSpent - usd) > ROUNDING || usdReserved > 0, complaint);
    }),

  "One email, by Message-ID, for each limit reached": ({ projects, mail }) =>
    projects.flatMap(({ slug, isLimited }) => {
      const { size } = new Set(mail.filter((message) => message.slug === slug).map(({ id }) => id));
      return when(size !== Number(isLimited), `${slug} got ${size} emails`);
    }),

  "No jail or workspace is left": ({ leftovers }) => leftovers,
  "Every request kept to its API's rules": ({ malformed }) => malformed,
};

/** A run in which any of these is 0 proves too little. */
export function workDone({ pulls, projects, runs, bill, layers }: Evidence): Record<string, number> {
  return {
    "Reviews posted": sum(pulls.map(({ reviews }) => reviews.length)),
    "Fixes pushed": projects.flatMap(fixesIn).length,
    "Layers stored": layers.length,
    "Findings reproduced": pulls.flatMap(({ threads }) => threads).filter(isMarkedReproduced).length,
    "Proofs run again in a re-review": runs.flatMap((run) => outcomesOf(run, "rerun")).length,
    "Fixes that failed their tests": runs
      .flatMap((run) => outcomesOf(run, "fixTests"))
      .filter(({ status }) => status === "failed").length,
    "Runs stopped by their cap": runs.filter(wasCapped).length,
    "Heads refused by a daily limit": pulls.filter((pull) => isRefused(pull) && !pull.settings.usd_per_day).length,
    "Heads refused by a dollar limit": pulls.filter((pull) => isRefused(pull) && pull.settings.usd_per_day).length,
    "Jails launched again after a fault": sum(runs.map(({ grants }) => Math.max(0, grants - 1))),
    "Model requests": bill.length,
    "Model requests that failed": bill.filter(({ hasFailed }) => hasFailed).length,
  };
}

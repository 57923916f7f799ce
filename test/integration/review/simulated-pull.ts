import { createHash, randomUUID } from "node:crypto";
import { postResult } from "../../../activities/review/post-result.ts";
import { applyChange } from "../../../app/pulls/apply-change.ts";
import { saveFindingState } from "../../../app/pulls/finding-state.ts";
import { createPlannedRun } from "../../../app/runs/create.ts";
import { modelAccess } from "../../../cli/local/model-access.ts";
import { DEFAULT_CONFIG } from "../../../domain/config/schema.ts";
import { parseAnswer } from "../../../domain/findings/parse-answer.ts";
import { takeSnapshot } from "../../../domain/review/snapshot.ts";
import { NO_USAGE } from "../../../domain/spend/budget.ts";
import { findCheck } from "../../../infra/db/checks.ts";
import { listFindings } from "../../../infra/db/findings.ts";
import { withPullLocked } from "../../../infra/db/pulls.ts";
import { findEarlierReview, saveSnapshot } from "../../../infra/db/run-data.ts";
import { pulls } from "../../../infra/db/schema/pulls.ts";
import { outcomes } from "../../../infra/db/schema/tasks.ts";

/** `files` holds each changed file's one line. `era` rises with each base commit that bears on the change. */
export interface Commit {
  files: Record<string, string>;
  base: number;
  era: number;
}

const hash = (value) => createHash("sha1").update(JSON.stringify(value)).digest("hex");
const isLockFile = (path: string) => path === "yarn.lock";
const { config } = await modelAccess({ command: "true", maxTokens: 2_000_000, maxRequests: 200 }, {});

function changeOf({ files }: Commit) {
  const entries = Object.entries(files);
  const hunk = (line: string) => ({ oldStart: 0, oldCount: 0, newStart: 1, newCount: 1, lines: [`+${line}`] });
  return {
    fingerprints: entries,
    skipped: entries.filter(([path]) => isLockFile(path)).map(([path]) => ({ path, reason: "lock file" })),
    diffs: entries
      .filter(([path]) => !isLockFile(path))
      .map(([path, line]) => ({ path, oldPath: null, status: "added", notes: [], hunks: [hunk(line)] })),
  };
}

/**
 * A pull request whose runs, findings and checks go through the product's own code and database. Its commits and its
 * agent are made up here, so the test knows what was really read.
 */
export async function simulatedPull(db, repository, number: number, first: Commit) {
  const history = [first];
  const eras = new Map<string, number>();
  const finished = new Set<string>();
  const reading = (path: string, { files, era }: Commit) => `${path} ${files[path]} ${era}`;
  let newestBase = first.base;
  const tips = (commit: Commit) => {
    newestBase = Math.max(newestBase, commit.base);
    eras.set(hash(commit.base), commit.era);
    return { headSha: hash(commit), mergeBase: hash(commit.base), baseSha: hash(newestBase) };
  };
  const facts = { repositoryId: repository.id, number, title: "Change", author: "a", headRef: "f", baseRef: "main" };
  const [{ id }] = await db
    .insert(pulls)
    .values({ ...facts, ...tips(first) })
    .returning();
  const locked = (change) => withPullLocked(db, id, change);

  /** An honest agent's answer, when it gets through `count` of its files. A line that starts with "bug" is one. */
  async function answerOn(commit: Commit, paths: string[], count: number) {
    const done = paths.slice(0, count);
    for (const path of done) finished.add(reading(path, commit));
    const findings = done
      .filter((path) => commit.files[path].startsWith("bug"))
      .map((path) => ({ path, line: 1, severity: "blocking", title: "Crashes", body: commit.files[path] }));
    const fixed = (await listFindings(db, id)).filter(({ path, body }) => commit.files[path] !== body);
    return { findings, fixed: fixed.map((finding) => finding.id), ...(count < paths.length && { finished: done }) };
  }

  return {
    history,
    head: () => history.at(-1),
    findings: () => listFindings(db, id),
    conclusion: async () => (await findCheck(db, id, hash(history.at(-1))))?.check.conclusion,
    unread: () =>
      Object.keys(history.at(-1).files).filter(
        (path) => !isLockFile(path) && !finished.has(reading(path, history.at(-1))),
      ),
    setState: (findingId, state) =>
      locked((tx, pull) => saveFindingState(tx, pull, findingId, { state, reason: null, by: "a" }, null)),
    push(commit: Commit) {
      history.push(commit);
      return locked((tx, pull) => applyChange(tx, pull, tips(commit)));
    },

    /** Starts a review. The function that it returns concludes it. */
    async review({ isRequested, finishes, trouble }) {
      const commit = history.at(-1);
      const plan = { id: randomUUID(), intent: { kind: "review" }, by: isRequested ? "a" : null, config };
      const { run, pull } = await locked((tx, pull) => createPlannedRun(tx, { repository, pull }, plan));
      const earlier =
        run.reason === "re-review" && pull.completeRunId && (await findEarlierReview(db, pull.completeRunId));
      const snapshot = takeSnapshot({
        pull,
        runConfig: config,
        earlier,
        hasOpenFindings: (await listFindings(db, id)).some(({ state }) => state === "open"),
        mergeBase: pull.mergeBase,
        change: changeOf(commit),
        guidance: { rules: [], context: [], config: DEFAULT_CONFIG, notes: [] },
        sharedWithBase: earlier && eras.get(earlier.mergeBase) !== commit.era ? ["total"] : [],
      });
      await saveSnapshot(db, run.id, snapshot);
      for (const [index, { paths }] of snapshot.groups.entries()) {
        if (trouble === "lost agent" || trouble === "fault") break;
        const said = await answerOn(commit, paths, trouble === "limit" ? 0 : finishes);
        if (trouble === "lost finding") said.findings = [null];
        const outcome =
          trouble === "limit"
            ? { failure: { title: "Stopped at its spending limit", message: "Raise it." } }
            : { answer: parseAnswer(JSON.stringify(said)).answer };
        await db.insert(outcomes).values({ runId: run.id, part: `find/${index}`, outcome });
      }
      const ending = trouble === "fault" ? { kind: "faulted", message: "The disk is full." } : { kind: "finished" };
      return () => postResult({ db, publicUrl: null, log: console }, run.id, ending, NO_USAGE);
    },
  };
}

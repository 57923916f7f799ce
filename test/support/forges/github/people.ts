import { DEFAULT_AGENT } from "../../../../domain/settings.ts";
import type { WorldRepository } from "../world.ts";
import { BOT, found } from "./hub.ts";
import { example } from "./published.ts";
import type { Repo } from "./repo.ts";
import { latestRuns } from "./repository-routes.ts";

export interface GitHubRepository extends WorldRepository {
  /** Adds the repository to the App's installation, or takes it out. It starts installed. */
  setInstalled(installed: boolean): Promise<void>;
  transfer(owner: string): Promise<void>;
  editComment(id: string, body: string, at?: Date): void;
  /** Every commit that a branch reaches. */
  commits(): { parent: string; message: string }[];
  branchAt(branch: string, sha: string): void;
  hasCommit(sha: string): boolean;
  /** The labels on the commit's check. */
  buttons(sha: string): string[];
  /** A button by its label, or GitHub's own "Re-run failed check" and "Re-run all checks". */
  press(sha: string, label: string, by: string): Promise<void>;
  /** Puts the pull request at the end of the merge queue, and returns the group that ends with it. */
  enqueue(number: number): Promise<{ headSha: string; headRef: string; baseSha: string; baseRef: string }>;
  /** Takes it out of the queue, without rebuilding the groups behind it. */
  dequeue(number: number): void;
}

const seen = ({ id, by, body }) => ({ id: `${id}`, author: by, body });

/** What people do to a repository, and see in it. An action ends when its webhooks have been answered. */
export function asPeopleSeeIt(repo: Repo): GitHubRepository {
  const { hub, bare } = repo;
  const acting =
    (act) =>
    async (...args) => {
      const result = act(...args);
      await hub.delivered();
      return result;
    };
  return {
    owner: repo.owner,
    name: repo.name,
    grant: async (login, permission) => void repo.grants.set(login, permission),
    push: acting((branch, files, options) => {
      const sha = bare.commit(branch, files, options);
      repo.branchMoved(branch, undefined, options?.forkOf);
      return sha;
    }),
    tip: async (branch) => bare.tip(branch),
    read: async (branch, path) => bare.read(`refs/heads/${branch}`, path),
    protect: async (branch) => bare.protect(branch),
    rename: acting((name) => Object.assign(repo, { name }).emit("repository", "renamed", repo.owner, {})),
    transfer: acting((owner) => Object.assign(repo, { owner }).emit("repository", "transferred", owner, {})),
    editComment(id, body, at = new Date()) {
      const comment = found(repo.comments.find((each) => `${each.id}` === id));
      Object.assign(comment, { body, updated_at: at.toISOString() });
    },
    openPull: acting((pull) => repo.openPull(pull).number),
    editPull: acting((number, change) => editPull(repo, repo.pull(number), change)),
    merge: acting((number) => editPull(repo, repo.pull(number), { state: "closed", mergedBy: repo.owner })),
    setLabels: acting((number, labels) => {
      const pull = repo.pull(number);
      const action = labels.length > pull.labels.length ? "labeled" : "unlabeled";
      repo.emitPull(action, pull.by, Object.assign(pull, { labels }));
    }),
    submitReview: acting((number, by, body) => {
      const pull = repo.pull(number);
      const review = { id: hub.nextId(), pull, by, body, commit_id: pull.headSha };
      repo.reviews.push(review);
      repo.submit(review);
    }),
    async openIssue(title, body) {
      const number = repo.nextNumber();
      repo.issues.push({ number, title, body });
      return number;
    },
    pulls: async () =>
      repo.pulls.map(({ number, by, head, base, state }) => ({ number, author: by, head, base, state })),
    comment: acting((number, by, body) => void repo.addComment(repo.pull(number), by, body)),
    reply: acting((number, threadId, by, body) => void repo.addReply(repo.pull(number), threadId, by, body)),
    resolveThread: acting((number, id, by) => repo.setResolved(repo.thread(repo.pull(number), id), true, by)),
    // Only collaborators can be asked, which an App is not. So this asks a user account that has the agent's name.
    requestReviewer: acting((number, by) =>
      repo.emitPull("review_requested", by, repo.pull(number), { requested_reviewer: hub.user(DEFAULT_AGENT) }),
    ),
    reviews: async (number) =>
      repo.reviews
        .filter(({ pull, by, state, body }) => pull.number === number && by === BOT && state !== "PENDING" && body)
        .map(seen),
    threads: async (number) =>
      repo.threads(repo.pull(number)).map((root) => ({
        ...seen(root),
        path: root.path,
        line: root.line,
        startLine: root.start_line ?? null,
        side: root.side,
        resolved: Boolean(root.resolved),
        replies: repo.replies(root).map(seen),
      })),
    comments: async (number) => repo.comments.filter(({ pull, path }) => pull.number === number && !path).map(seen),
    checks: async (sha) =>
      latestRuns(repo, sha).map((run) => ({ name: run.name, state: stateOf(run), title: run.output.title })),
    setInstalled: acting((installed) => setInstalled(repo, installed)),
    commits: () =>
      [...bare.git(["log", "--branches", "--format=%P:%B%x00"]).matchAll(/([\w ]*):([^\0]*)\0/g)].map(
        ([, parent, message]) => ({ parent, message }),
      ),
    branchAt: (branch, sha) => bare.setRef(`refs/heads/${branch}`, sha),
    hasCommit: (sha) => bare.hasCommit(sha),
    buttons: (sha) => latestRuns(repo, sha).flatMap((run) => run.actions.map(({ label }) => label)),
    press: acting((sha, label, by) => press(repo, sha, label, by)),
    enqueue: acting((number) => enqueue(repo, repo.pull(number))),
    dequeue(number) {
      repo.queue = repo.queue.filter(({ pull }) => pull.number !== number);
    },
    startThread: acting((number, by, place, body = "A question") => {
      const pull = repo.pull(number);
      const review = { id: hub.nextId(), state: "COMMENTED", commit_id: pull.headSha };
      return `${repo.addComment(pull, by, body, { ...place, side: "RIGHT", review }).id}`;
    }),
  };
}

export function setInstalled(repo: Repo, installed: boolean): void {
  repo.installed = installed;
  const listed = [{ id: repo.id, name: repo.name, full_name: repo.fullName, private: true }];
  const fields = { repositories_added: installed ? listed : [], repositories_removed: installed ? [] : listed };
  repo.hub.emit("installation_repositories", installed ? "added" : "removed", repo.owner, fields);
}

function stateOf({ status, conclusion }) {
  if (status !== "completed") return "pending";
  return ["success", "neutral", "skipped"].includes(conclusion) ? "passed" : "failed";
}

function editPull(repo: Repo, pull, change): void {
  Object.assign(pull, change, change.base && { baseSha: repo.bare.tip(change.base) });
  if (change.base || "body" in change) repo.emitPull("edited", pull.by, pull);
  if ("draft" in change) repo.emitPull(change.draft ? "converted_to_draft" : "ready_for_review", pull.by, pull);
  if (change.state) repo.emitPull(change.state === "open" ? "reopened" : "closed", pull.by, pull);
}

function press(repo: Repo, sha: string, label: string, by: string): void {
  const { actions, ...run } = found(latestRuns(repo, sha).find(({ status }) => status === "completed"));
  // GitHub lists no pull request that comes from a fork.
  const pull_requests = repo.pulls.filter((pull) => pull.headSha === sha && !pull.forkOf).map((p) => repo.pullView(p));
  const check_run = { ...example("check_run").check_run, ...run, pull_requests };
  const check_suite = { ...example("check_suite").check_suite, head_sha: sha, pull_requests };
  if (label === "Re-run all checks") repo.emit("check_suite", "rerequested", by, { check_suite });
  else if (label === "Re-run failed check") repo.emit("check_run", "rerequested", by, { check_run });
  else {
    const { identifier } = found(actions.find((action) => action.label === label));
    repo.emit("check_run", "requested_action", by, { check_run, requested_action: { identifier } });
  }
}

function enqueue(repo: Repo, pull) {
  const { bare } = repo;
  const baseSha = repo.queue.findLast((entry) => entry.pull.base === pull.base)?.headSha ?? bare.tip(pull.base);
  // The commit stands for the merge by its parents. Its files are only the pull request's.
  const parents = ["-p", baseSha, "-p", pull.headSha];
  const headSha = bare.git(["commit-tree", "-m", "Merge", ...parents, `${pull.headSha}^{tree}`]).trim();
  const headRef = `gh-readonly-queue/${pull.base}/pr-${pull.number}-${baseSha}`;
  bare.setRef(`refs/heads/${headRef}`, headSha);
  repo.queue.push({ pull, baseSha, headSha });
  const refs = { head_ref: `refs/heads/${headRef}`, base_ref: `refs/heads/${pull.base}` };
  const merge_group = { ...example("merge_group").merge_group, ...refs, head_sha: headSha, base_sha: baseSha };
  repo.emit("merge_group", "checks_requested", pull.by, { merge_group });
  return { headSha, headRef, baseSha, baseRef: pull.base };
}

import { readReply } from "../../../../infra/forges/gitea/thread-text.ts";
import { Remote } from "../../../../infra/git/remote.ts";
import type { TestRepository } from "../../repository.ts";
import { eventually } from "../adapter.ts";
import type { SeenThread, WorldRepository } from "../world.ts";
import { ADMIN, PASSWORD } from "./server.ts";
import type { Site } from "./site.ts";

export const BOT = "assay-bot";

const DRAFT = "WIP: ";
const CHECK_STATES = { pending: "pending", success: "passed" };

const seen = ({ id, user, body }) => ({ id: String(id), author: user.login, body });

/** `clone` is an empty local repository, in which commits are made. */
export async function addRepository(site: Site, name: string, clone: TestRepository): Promise<WorldRepository> {
  const repo = `/repos/${ADMIN}/${name}`;
  const pullsByHead = new Map<string, number>();
  const tip = async (branch: string, owner = ADMIN) =>
    (await site.api(`GET /repos/${owner}/${name}/branches/${encodeURIComponent(branch)}`))?.commit.id ?? null;
  const remoteOf = (owner: string) =>
    new Remote(`${site.url.replace("//", `//${ADMIN}:${PASSWORD}@`)}/${owner}/${name}.git`);
  const submitted = async (number: number) =>
    (await site.list(`${repo}/pulls/${number}/reviews`)).filter(({ state }) => !/PENDING|REQUEST_REVIEW/.test(state));

  async function codeComments(number: number) {
    const read = ({ id }) => site.api(`GET ${repo}/pulls/${number}/reviews/${id}/comments`);
    return (await Promise.all((await submitted(number)).map(read))).flat().sort((a, b) => a.id - b.id);
  }

  await site.api("POST /user/repos", { name, private: true, auto_init: true, default_branch: "main" });
  await site.api(`PUT ${repo}/collaborators/${BOT}`, { permission: "admin" });

  return {
    owner: ADMIN,
    name,
    tip,
    async grant(login, permission) {
      await site.ensurePerson(login);
      await site.api(`${permission ? "PUT" : "DELETE"} ${repo}/collaborators/${login}`, { permission });
    },
    async push(branch, files, { amend, forkOf } = {}) {
      const owner = forkOf ?? ADMIN;
      if (forkOf && !(await site.api(`GET /repos/${forkOf}/${name}`))) await site.api(`POST ${repo}/forks`, {}, forkOf);
      const existing = await tip(branch, owner);
      const start = existing ?? (await tip("main"));
      if (!clone.git("rev-list", "--ignore-missing", "-1", start)) {
        await remoteOf(existing ? owner : ADMIN).fetchInto(`${clone.folder}/.git`, [start]);
      }
      clone.git("switch", "--quiet", "--detach", start);
      if (amend) clone.git("reset", "--quiet", "--soft", "HEAD^");
      const sha = clone.commit(files);
      await remoteOf(owner).pushFrom(`${clone.folder}/.git`, `${amend ? "+" : ""}${sha}`, branch);
      // Gitea moves a pull request's own ref in the background.
      const number = pullsByHead.get(`${owner}:${branch}`);
      const moved = async () => (await site.api(`GET ${repo}/git/refs/pull/${number}/head`))?.[0]?.object.sha === sha;
      if (number) await eventually("the pull request to move", moved);
      return sha;
    },
    async read(branch, path) {
      const file = await site.api(`GET ${repo}/contents/${encodeURI(path)}?ref=${encodeURIComponent(branch)}`);
      return Buffer.from(file.content, "base64").toString();
    },
    async protect(rule_name) {
      const pushers = { enable_push: true, enable_push_whitelist: true, push_whitelist_usernames: [ADMIN] };
      await site.api(`POST ${repo}/branch_protections`, { rule_name, ...pushers });
    },
    async openPull({ by, head, base = "main", title = "Change files", body, draft, fromFork }) {
      const pull = { head: fromFork ? `${by}:${head}` : head, base, body, title: draft ? DRAFT + title : title };
      const { number } = await site.api(`POST ${repo}/pulls`, pull, by);
      pullsByHead.set(`${fromFork ? by : ADMIN}:${head}`, number);
      return number;
    },
    async editPull(number, { draft, ...change }) {
      const pull = await site.api(`GET ${repo}/pulls/${number}`);
      const title = draft === undefined ? undefined : (draft ? DRAFT : "") + pull.title.replace(DRAFT, "");
      await site.api(`PATCH ${repo}/pulls/${number}`, { ...change, title });
      const head = `${pull.head.repo.owner.login}:${pull.head.label}`;
      if (change.state === "closed") pullsByHead.delete(head);
      if (change.state === "open") pullsByHead.set(head, number);
    },
    async merge(number) {
      // Gitea refuses until it has looked for conflicts.
      const merged = () =>
        site.api(`POST ${repo}/pulls/${number}/merge`, { Do: "merge" }).then(
          () => true,
          () => false,
        );
      await eventually("the merge", merged);
    },
    async setLabels(number, names) {
      const known = await site.list(`${repo}/labels`);
      const labels = [];
      for (const name of names) {
        const label = known.find((each) => each.name === name);
        labels.push((label ?? (await site.api(`POST ${repo}/labels`, { name, color: "#cccccc" }))).id);
      }
      await site.api(`PUT ${repo}/issues/${number}/labels`, { labels });
    },
    async startThread(number, by, { path, line }, body = "A question") {
      const review = { event: "COMMENT", comments: [{ path, new_position: line, body }] };
      const { id } = await site.api(`POST ${repo}/pulls/${number}/reviews`, review, by);
      return String((await site.api(`GET ${repo}/pulls/${number}/reviews/${id}/comments`))[0].id);
    },
    async submitReview(number, by, body) {
      await site.api(`POST ${repo}/pulls/${number}/reviews`, { event: "COMMENT", body }, by);
    },
    openIssue: async (title, body) => (await site.api(`POST ${repo}/issues`, { title, body })).number,
    async pulls() {
      return (await site.list(`${repo}/pulls?state=all&sort=oldest`)).map(({ number, user, head, base, state }) => {
        return { number, author: user.login, head: head.label, base: base.label, state };
      });
    },
    async comment(number, by, body) {
      await site.api(`POST ${repo}/issues/${number}/comments`, { body }, by);
    },
    async reply(number, threadId, by, content) {
      const first = (await codeComments(number)).find(({ id }) => String(id) === threadId);
      const form = {
        content,
        origin: "timeline",
        single_review: "true",
        reply: String(first.pull_request_review_id),
        path: first.path,
        side: first.position ? "proposed" : "previous",
        line: String(first.position || first.original_position),
      };
      await site.submit(`/${ADMIN}/${name}/pulls/${number}/files/reviews/comments`, form, by);
    },
    async resolveThread(_number, comment_id, by) {
      const form = { origin: "timeline", action: "Resolve", comment_id };
      await site.submit(`/${ADMIN}/${name}/issues/resolve_conversation`, form, by);
    },
    async rename(name) {
      await site.api(`PATCH ${repo}`, { name });
    },
    async requestReviewer(number, by) {
      await site.api(`POST ${repo}/pulls/${number}/requested_reviewers`, { reviewers: [BOT] }, by);
    },
    reviews: async (number) =>
      (await submitted(number)).filter(({ user, body }) => user.login === BOT && body).map(seen),
    async threads(number) {
      const threads: (SeenThread & { review: number })[] = [];
      for (const comment of await codeComments(number)) {
        const { path, position, original_position, pull_request_review_id: review } = comment;
        const line = position || original_position;
        const side = position ? "RIGHT" : "LEFT";
        // Gitea shows a line's comments as one conversation. Each of our findings counts as a thread of its own.
        const isFinding = comment.user.login === BOT && !readReply(comment.body);
        const onLine = threads.filter((thread) => thread.path === path && thread.line === line && thread.side === side);
        const answered = onLine.find((thread) => thread.review === review) ?? onLine.at(-1);
        const resolved = Boolean(comment.resolver) || comment.body.startsWith("**✓ Resolved**");
        if (answered && !isFinding) answered.replies.push(seen(comment));
        else threads.push({ ...seen(comment), review, path, line, startLine: null, side, resolved, replies: [] });
      }
      return threads.map(({ review: _, ...thread }) => thread);
    },
    comments: async (number) => (await site.api(`GET ${repo}/issues/${number}/comments`)).map(seen),
    async checks(sha) {
      const { statuses } = await site.api(`GET ${repo}/commits/${sha}/status`);
      return (statuses ?? []).map(({ context, status, description }) => {
        return { name: context, state: CHECK_STATES[status] ?? "failed", title: description };
      });
    },
  };
}

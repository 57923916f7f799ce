import { keyOf } from "../../../../infra/forges/comment-body.ts";
import type { SeenComment, SeenThread, WorldRepository } from "../world.ts";
import { DEVELOPER, MAINTAINER, REPORTER } from "./instance.ts";
import type { Note } from "./merge-request.ts";
import type { Project } from "./project.ts";

const LEVELS = { read: REPORTER, write: DEVELOPER, admin: MAINTAINER };
const CHECK_STATES = { pending: "pending", running: "pending", success: "passed", skipped: "passed" };

/** The project as its people see and change it. */
export function worldRepository(project: Project): WorldRepository {
  const { instance, repository } = project;
  const conversation = (number: number) =>
    project.request(number).notes.filter((note) => !note.resolvable && !note.system);
  const isReview = ({ author, body }: Note) => author === instance.bot && keyOf(body)?.startsWith("review.");
  return {
    owner: project.namespace,
    name: project.path,
    async grant(login, permission) {
      project.levels.set(instance.user(login).username, LEVELS[permission] ?? 0);
    },
    async push(branch, files, options = {}) {
      const sha = repository.commit(branch, files, options);
      const author = project.requests.find((each) => each.isOpenFrom(branch, options.forkOf))?.opening.author;
      project.pushed(branch, author, options.forkOf);
      return sha;
    },
    tip: async (branch) => repository.tip(branch),
    read: async (branch, path) => repository.read(branch, path),
    protect: async (branch) => repository.protect(branch),
    rename: async (path) => void Object.assign(project, { path }),
    async openPull({ by, head, base = "main", title = head, body: description, draft, fromFork }) {
      const branches = { source: head, target: base, forkOf: fromFork ? by : undefined };
      return project.open({
        author: instance.user(by),
        title: draft ? `Draft: ${title}` : title,
        description,
        ...branches,
      }).iid;
    },
    async editPull(number, { base, draft, state, body }) {
      const request = project.request(number);
      if (draft !== undefined) request.title = request.title.replace(/^(?:Draft: )?/, draft ? "Draft: " : "");
      if (state) request.state = state === "open" ? "opened" : "closed";
      request.description = body ?? request.description;
      request.target = base ?? request.target;
      if (base || state === "open") request.addVersion();
      request.announce(request.opening.author, { open: "reopen", closed: "close" }[state] ?? "update");
    },
    async merge(number) {
      const request = Object.assign(project.request(number), { state: "merged" });
      request.announce(request.opening.author, "merge");
    },
    async setLabels(number, labels) {
      const request = Object.assign(project.request(number), { labels });
      request.announce(request.opening.author, "update");
    },
    async startThread(number, by, { path, line }, body = "A question") {
      const request = project.request(number);
      const [{ base_commit_sha: base_sha, start_commit_sha: start_sha, head_commit_sha: head_sha }] = request.versions;
      const lines = { old_path: path, new_path: path, old_line: null, new_line: line };
      const position = { position_type: "text", base_sha, start_sha, head_sha, ...lines };
      return request.addNote(instance.user(by), body, { position }).discussionId;
    },
    submitReview: async (number, by, body) => void project.request(number).addNote(instance.user(by), body),
    openIssue: async (title, description) =>
      project.issues.push({ iid: project.issues.length + 1, title, description, confidential: false }),
    pulls: async () =>
      project.requests.map(({ iid, opening, target, state }) => ({
        number: iid,
        author: opening.author.username,
        head: opening.source,
        base: target,
        state: state === "opened" ? "open" : "closed",
      })),
    async comment(number, by, body) {
      project.request(number).addNote(instance.user(by), body);
    },
    async reply(number, replyTo, by, body) {
      project.request(number).addNote(instance.user(by), body, { replyTo });
    },
    resolveThread: async (number, threadId, by) => project.request(number).resolve(threadId, instance.user(by), true),
    requestReviewer: async (number, by) => project.request(number).requestReview(instance.user(by), instance.bot),
    reviews: async (number) => conversation(number).filter(isReview).map(seen),
    comments: async (number) =>
      conversation(number)
        .filter((note) => !isReview(note))
        .map(seen),
    threads: async (number) =>
      project
        .request(number)
        .discussions()
        .filter(([first]) => first.position)
        .map(seenThread),
    async checks(sha) {
      const latest = new Map(project.pipelines.statuses(sha).map((status) => [status.name, status]));
      return [...latest].map(([name, { status, description }]) => ({
        name,
        state: CHECK_STATES[status] ?? "failed",
        title: description,
      }));
    },
  };
}

function seen({ id, author, body }: Note): SeenComment {
  return { id: String(id), author: author.username, body };
}

function seenThread([first, ...replies]: Note[]): SeenThread {
  const { new_path, new_line, old_line, line_range } = first.position;
  const start = line_range?.start;
  return {
    ...seen(first),
    id: first.discussionId,
    path: new_path,
    line: new_line ?? old_line,
    startLine: (new_line ? start?.new_line : start?.old_line) ?? null,
    side: new_line ? "RIGHT" : "LEFT",
    resolved: first.resolved,
    replies: replies.filter(({ system }) => !system).map(seen),
  };
}

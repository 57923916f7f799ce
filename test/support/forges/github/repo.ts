import { BareRepository } from "../bare-repository.ts";
import { found, type Hub, Refusal, unprocessable } from "./hub.ts";
import { example } from "./published.ts";

const BODY_LIMIT = 65_536;

export function checkLength(body = ""): void {
  if (body.length > BODY_LIMIT) throw unprocessable(`Body is too long (maximum is ${BODY_LIMIT} characters)`);
}

/** One repository's records. Comments with a `path` are inline. */
export class Repo {
  readonly bare = new BareRepository();
  owner = "acme";
  name: string;
  installed = true;
  readonly grants = new Map<string, string | null>();
  readonly pulls = [];
  /** They share their numbers with the pull requests. `movedTo` is the repository that one was transferred to. */
  readonly issues: { number: number; title: string; body: string; movedTo?: Repo; closedBy?: object }[] = [];
  readonly reviews = [];
  comments = [];
  readonly runs = [];
  queue = [];
  /** The branches that require signed commits, and the kind of rule that says so. */
  readonly signingRules = new Map<string, "ruleset" | "classic">();
  readonly teams: { permission: string; members: string[] }[] = [];

  constructor(
    readonly hub: Hub,
    readonly id: number,
  ) {
    this.name = `project-${id}`;
  }

  get fullName(): string {
    return `${this.owner}/${this.name}`;
  }

  emit(event: string, action: string, by: string, fields: object): void {
    if (this.installed) this.hub.emit(event, action, by, { repository: this.view(), ...fields });
  }

  pull(number: number | string) {
    return found(this.pulls.find((pull) => pull.number === Number(number)));
  }

  nextNumber(): number {
    return this.pulls.length + this.issues.length + 1;
  }

  openPull({ by, head, base = "main", title = "A change", body = null, draft = false, fromFork = false }) {
    const forkOf = fromFork ? by : undefined;
    const [headSha, baseSha] = [this.bare.tip(head, forkOf), this.bare.tip(base)];
    if (!headSha || !baseSha) throw unprocessable("The head or the base is invalid");
    if (this.openFrom(head, forkOf).some((pull) => pull.base === base)) {
      throw unprocessable("A pull request already exists");
    }
    const number = this.nextNumber();
    const pull = { number, by, head, base, title, body, draft, forkOf, headSha, baseSha, state: "open", labels: [] };
    this.pulls.push(pull);
    this.bare.setRef(`refs/pull/${number}/head`, headSha);
    this.emitPull("opened", by, pull);
    return pull;
  }

  openFrom(branch: string, forkOf?: string) {
    return this.pulls.filter((pull) => pull.state === "open" && pull.head === branch && pull.forkOf === forkOf);
  }

  branchMoved(branch: string, by?: string, forkOf?: string): void {
    for (const pull of this.openFrom(branch, forkOf)) {
      const before = pull.headSha;
      pull.headSha = this.bare.tip(branch, forkOf);
      this.bare.setRef(`refs/pull/${pull.number}/head`, pull.headSha);
      this.queue = this.queue.filter((entry) => entry.pull !== pull);
      this.emitPull("synchronize", by ?? pull.by, pull, { before, after: pull.headSha });
    }
  }

  emitPull(action: string, by: string, pull, fields = {}): void {
    this.emit("pull_request", action, by, { number: pull.number, pull_request: this.pullView(pull), ...fields });
  }

  addComment(pull, by: string, body: string, place = {}) {
    checkLength(body);
    const now = new Date().toISOString().replace(/\.\d+/, "");
    const comment = { id: this.hub.nextId(), pull, by, body, created_at: now, updated_at: now, ...place };
    this.comments.push(comment);
    this.announce(comment);
    return comment;
  }

  /** GitHub wraps a reply in a review of its own, with no body. */
  addReply(pull, threadId, by: string, body: string) {
    const { id, path, line, side, review } = this.thread(pull, threadId);
    if (this.reviews.some((each) => each.pull === pull && each.by === by && each.state === "PENDING")) {
      const message = "user_id can only have one pending review per pull request";
      const errors = [{ resource: "PullRequestReview", code: "custom", field: "user_id", message }];
      throw new Refusal(422, "Validation Failed", { errors });
    }
    const wrapper = { id: this.hub.nextId(), pull, by, body: "", state: "COMMENTED", commit_id: review.commit_id };
    const reply = this.addComment(pull, by, body, { path, line, side, review: wrapper, in_reply_to_id: id });
    this.reviews.push(wrapper);
    return reply;
  }

  submit(review): void {
    Object.assign(review, { state: "COMMENTED", submitted_at: new Date().toISOString().replace(/\.\d+/, "") });
    const fields = {
      pull_request: this.pullView(review.pull),
      review: { ...this.reviewView(review), state: "commented" },
    };
    this.emit("pull_request_review", "submitted", review.by, fields);
    for (const comment of this.comments) if (comment.review === review) this.announce(comment);
  }

  announce(comment): void {
    if (comment.review?.state === "PENDING") return;
    const { pull, by, path } = comment;
    const issue = { ...example("issue_comment").issue, number: pull.number, pull_request: { url: this.pullUrl(pull) } };
    const about = path ? { pull_request: this.pullView(pull) } : { issue };
    const event = path ? "pull_request_review_comment" : "issue_comment";
    this.emit(event, "created", by, { ...about, comment: this.commentView(comment) });
  }

  published() {
    return this.comments.filter((comment) => comment.review?.state !== "PENDING");
  }

  threads(pull) {
    return this.published().filter((comment) => comment.pull === pull && comment.path && !comment.in_reply_to_id);
  }

  thread(pull, id) {
    return found(this.threads(pull).find((root) => `${root.id}` === `${id}`));
  }

  replies(root) {
    return this.comments.filter((comment) => comment.in_reply_to_id === root.id);
  }

  setResolved(root, resolved: boolean, by: string): void {
    root.resolved = resolved;
    const comments = [root, ...this.replies(root)].map((comment) => this.commentView(comment));
    const fields = { pull_request: this.pullView(root.pull), thread: { node_id: `PRRT_${root.id}`, comments } };
    this.emit("pull_request_review_thread", resolved ? "resolved" : "unresolved", by, fields);
  }

  pullUrl(pull): string {
    return `${this.hub.url}/${this.fullName}/pull/${pull.number}`;
  }

  view() {
    const own = { id: this.id, name: this.name, full_name: this.fullName, owner: this.hub.user(this.owner) };
    return { ...example("pull_request").repository, ...own, html_url: `${this.hub.url}/${this.fullName}` };
  }

  /** As on GitHub, `base.sha` does not follow the branch. */
  pullView(pull) {
    const { number, title, body, state, draft } = pull;
    const headRepo = pull.forkOf ? { ...this.view(), id: this.id + 500_000, fork: true } : this.view();
    return {
      ...example("pull_request").pull_request,
      ...{ number, title, body, state, draft },
      merged: Boolean(pull.mergedBy),
      merged_by: pull.mergedBy ? this.hub.user(pull.mergedBy) : null,
      labels: pull.labels.map((name) => ({ name })),
      user: this.hub.user(pull.by),
      html_url: this.pullUrl(pull),
      head: { ref: pull.head, sha: pull.headSha, repo: headRepo },
      base: { ref: pull.base, sha: pull.baseSha, repo: this.view() },
    };
  }

  /** For a transferred issue, what GitHub's redirect leads to. */
  issueView(number: number) {
    const issue = this.issues.find((each) => each.number === number);
    const { title, body } = issue ?? this.pull(number);
    const repository_url = `${this.hub.url}/api/v3/repos/${(issue?.movedTo ?? this).fullName}`;
    return { number, title, body, repository_url, ...(!issue && { pull_request: { url: repository_url } }) };
  }

  reviewView({ pull: _, by, ...review }) {
    return { ...review, user: this.hub.user(by) };
  }

  commentView({ pull, by, review, resolved: _, ...fields }) {
    return {
      ...example(review ? "pull_request_review_comment" : "issue_comment").comment,
      ...fields,
      ...(review && { commit_id: review.commit_id, pull_request_review_id: review.id }),
      user: this.hub.user(by),
      html_url: `${this.pullUrl(pull)}#${review ? "discussion_r" : "issuecomment-"}${fields.id}`,
    };
  }
}

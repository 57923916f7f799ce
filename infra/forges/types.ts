import type { IncomingHttpHeaders } from "node:http";
import type { Permission } from "../../domain/access.ts";
import type { Check } from "../../domain/check.ts";
import type { Side } from "../../domain/findings/types.ts";
import type { CommentEvent, ForgeAccount, ForgeEvent } from "../../domain/forge-events.ts";
import type { RepositoryName } from "../../domain/links.ts";
import type { Mirror } from "../git/mirror.ts";
import type { Remote } from "../git/remote.ts";

export interface NewPull {
  head: string;
  base: string;
  title: string;
  body: string;
}

/** One repository, on a hosted forge or a plain git remote. */
export interface Forge {
  remote(access: "read" | "write"): Promise<Remote>;
  /** With a hosted forge's `accountId`, the answer is that account's, even if the login has passed to another. */
  permissionOf(login: string, accountId?: string): Promise<Permission | null>;
  /** A read-only check, for a forge where `permissionOf` may have to write. It is true when in doubt. */
  mayStillWrite?(login: string): Promise<boolean>;
  /** True also when our account could push to it: whoever asks for a fix must not borrow that right. */
  isProtected(branch: string): Promise<boolean>;
  /**
   * Has the forge make and sign a copy of the mirror's commit, on no branch yet, and returns the copy's id.
   * Where it cannot, this returns `sha`, or fails if one of `branches` requires signed commits.
   */
  signCommit?(mirror: Mirror, sha: string, branches: string[]): Promise<string>;
  /** Returns the number of the open pull request from that head, opening it if there is none. */
  ensurePull(pull: NewPull): Promise<number>;
}

export interface ForgePull {
  number: number;
  title: string;
  body: string;
  /** A merged one is closed. */
  state: "open" | "closed";
  merged: boolean;
  /** A login, where the forge names one. */
  mergedBy?: string;
  draft: boolean;
  labels: string[];
  author: ForgeAccount;
  headRef: string;
  headSha: string;
  baseRef: string;
  /** The base branch's tip now, which is not what every forge reports with a pull request. */
  baseSha: string;
  isFork: boolean;
  url: string;
}

export interface ForgeIssue {
  number: number;
  title: string;
  body: string;
}

export interface InlineComment {
  /** Our own id for it. It goes into a hidden marker, by which the comment is found again. */
  key: string;
  path: string;
  oldPath: string | null;
  side: Side;
  line: number;
  startLine: number | null;
  /** The anchored line's old number, when it is an unchanged line. */
  contextOldLine: number | null;
  /** Markdown that ends with the suggestion block, if there is a suggestion, in GitHub's form. */
  body: string;
  /** The same with the suggestion as plain code, for where it could not be applied to exactly those lines. */
  plainBody: string;
}

export interface ReviewPost {
  key: string;
  commitSha: string;
  comments: InlineComment[];
  /** The body, given the keys of the comments whose anchors the forge rejected. */
  body(rejected: string[]): string;
  /** Stores a pending review's id unless one is stored, and returns the one that is. Only that one may be submitted. */
  claim(pendingId: string): Promise<string>;
  /** Forgets a stored id whose review is gone. */
  unclaim(pendingId: string): Promise<void>;
}

export interface PostedReview {
  id: string;
  /** The forge's id of each thread, by our key. Rejected comments are absent. */
  threads: Record<string, string>;
}

export interface CheckPost {
  sha: string;
  check: Check;
  /** Null for a merge queue's group. */
  pullNumber: number | null;
  detailsUrl: string;
  offersFix: boolean;
}

export interface ReviewRequest {
  id: string;
  number: number;
  sender: ForgeAccount;
  reviewers: string[];
  createdAt: Date;
}

/** A person resolved a thread. */
export interface Resolution {
  /** The same for as long as the thread stays resolved. */
  id: string;
  threadId: string;
  by: ForgeAccount;
}

/** What is polled on a forge whose webhooks leave events out or cannot be redelivered. */
interface Polling {
  /** Looks the repository up by its id, so this follows a renaming. */
  readRepository(): Promise<HostedRepository>;
  listReviewRequestsSince(since: Date): Promise<ReviewRequest[]>;
  listResolutions(pullNumber: number): Promise<Resolution[]>;
}

/** One repository on a hosted forge. Each `ensure…` reads first, and leaves one copy however often it runs. */
export interface HostedForge extends Forge {
  /** The longest comment, in characters. */
  readonly bodyLimit: number;
  /** On GitLab the check is a job in the head pipeline, so it must be posted again when that changes. */
  readonly checksInPipelines?: true;
  /** On GitHub. Elsewhere the check is a commit status, and `ensureCheck` also unblocks the status of the other mode. */
  readonly hasCheckRuns?: true;
  /** Null on GitHub. */
  readonly polling: Polling | null;
  getPull(number: number): Promise<ForgePull>;
  listOpenPulls(): Promise<ForgePull[]>;
  /** Comments by anyone, inline ones too, for commands that were written while no webhook arrived. */
  listCommentsSince(since: Date): Promise<CommentEvent[]>;
  /** A pull request's latest comments, oldest first: in the conversation, inline and in reviews' bodies, ours too. */
  listComments(pullNumber: number): Promise<CommentEvent[]>;
  /** The issues of this repository that the forge would close on a merge. Gitea does not say. */
  listClosingIssues?(pullNumber: number): Promise<number[]>;
  /**
   * Those of the numbers that are issues of this repository. A review is read by all who can see its pull request,
   * so an issue that is hidden from some of them is left out.
   */
  readIssues(numbers: number[]): Promise<ForgeIssue[]>;
  ensureCheck(post: CheckPost): Promise<void>;
  ensureReview(pullNumber: number, post: ReviewPost): Promise<PostedReview>;
  /** A comment in the conversation, edited in place when its body has changed. */
  ensureComment(pullNumber: number, key: string, body: string): Promise<void>;
  /** In any thread, whoever started it. */
  ensureReply(pullNumber: number, threadId: string, key: string, body: string): Promise<void>;
  /** Null where the forge cannot tell. */
  isResolved(pullNumber: number, threadId: string): Promise<boolean | null>;
  /** Touches only a thread that our own account started. */
  ensureResolved(pullNumber: number, threadId: string, resolved: boolean): Promise<void>;
}

/** A comment by our own account that ends with our marker. */
export interface OwnComment {
  /** The key that it was posted with. */
  key: string;
  body: string;
  /** Set for the first comment of an inline thread. */
  thread: { id: string; edit(markdown: string): Promise<unknown> } | null;
}

type SharedCalls = "bodyLimit" | "remote" | "getPull" | "listComments" | "listClosingIssues" | "readIssues";

/** One repository, reached with a person's or a CI job's token. It has no way to write a check. */
export interface TokenForge
  extends Pick<HostedForge, SharedCalls | "ensureReview" | "ensureComment" | "ensureResolved"> {
  repository: HostedRepository;
  /** Oldest first. */
  listOwnComments(pullNumber: number): Promise<OwnComment[]>;
  /** Fails with "rejected" if the token may comment, since no forge saves an empty comment, and each checks rights first. */
  sendEmptyComment(pullNumber: number): Promise<unknown>;
  /** Whether the account has begun a review by hand, which posting would discard. GitLab keeps such drafts apart. */
  hasDraftReview?(pullNumber: number): Promise<boolean>;
}

export interface HostedRepository extends RepositoryName {
  /** The forge's own id, which outlives a renaming. On GitLab, `owner` holds nested groups, joined by "/". */
  forgeId: string;
  url: string;
  /** GitHub only. */
  installationId: string | null;
}

export type Credentials = { token: string } | { appId: string; privateKey: string };

/** One account or App on one forge. */
export interface Connection {
  /** Our own account. It fails if the credentials do not work. */
  self(): Promise<ForgeAccount>;
  findRepository(name: RepositoryName): Promise<HostedRepository | null>;
  /** Does nothing for a GitHub App, whose one webhook is its own. */
  ensureWebhook(repository: HostedRepository, url: string, secret: string): Promise<void>;
  forgeOf(repository: HostedRepository): HostedForge;
}

/** A forge's webhook format. Nothing here does I/O. */
export interface WebhookFormat {
  isAuthentic(headers: IncomingHttpHeaders, body: Buffer, secret: string): boolean;
  /** The same for a delivery and its repeats. */
  deliveryId(headers: IncomingHttpHeaders, body: Buffer): string;
  /** Empty for an event that we do not know or need. The payload comes from `parsePayload`. */
  eventsOf(headers: IncomingHttpHeaders, payload: unknown): ForgeEvent[];
}

/** Where the environment keeps a token, and the one site that may be sent it. */
export interface TokenVariables {
  /** The first that is set counts. */
  names: [string, ...string[]];
  /** An address or a host name. */
  site: string | undefined;
  /** The variable that chooses another site. */
  siteVariable: string;
}

/** All that Assay needs to know about one kind of hosted forge. Each is listed in registry.ts. */
export interface ForgeAdapter {
  /** Its name in forms and links, such as "GitLab". */
  title: string;
  /** The address that its connection form starts with. Empty when it has no main public site. */
  defaultUrl: string;
  /** The path between a repository's address and a pull request's number. */
  pullsPath: string;
  /** Set where a repository's owner may have several parts. */
  hasNestedGroups?: true;
  /** Checks the form of its arguments, and sends no request. */
  connect(url: string, credentials: Credentials): Connection;
  /** For `assay review --pr`. */
  openWithToken(url: string, token: string, name: RepositoryName): Promise<TokenForge>;
  tokenVariables(env: NodeJS.ProcessEnv): TokenVariables[];
  /** What a token needs to read a pull request, and to comment on it. */
  tokenNeeds: { read: string; post: string };
  webhooks: WebhookFormat;
}

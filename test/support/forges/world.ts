import type { Permission } from "../../../domain/access.ts";
import type { Credentials } from "../../../infra/forges/types.ts";

export interface SeenComment {
  id: string;
  author: string;
  body: string;
}

export interface SeenThread extends SeenComment {
  path: string;
  line: number;
  startLine: number | null;
  side: "LEFT" | "RIGHT";
  /** As the forge shows it, or as our comment was edited to say where it cannot. */
  resolved: boolean;
  replies: SeenComment[];
}

/** One repository as its people see it. It starts with a commit on `main`. Every change sends its webhooks. */
export interface WorldRepository {
  owner: string;
  name: string;
  /** Creates the person if needed. Null makes an outsider. */
  grant(login: string, permission: Permission | null): Promise<void>;
  /** Commits on the branch, which starts from `main` if it is new. Null deletes a file. Returns the commit. */
  push(
    branch: string,
    files: Record<string, string | null>,
    options?: { amend?: boolean; forkOf?: string },
  ): Promise<string>;
  tip(branch: string): Promise<string | null>;
  read(branch: string, path: string): Promise<string>;
  protect(branch: string): Promise<void>;
  /** `name` above keeps the old one. */
  rename(name: string): Promise<void>;
  /** With `fromFork`, `head` is a branch that was pushed with `forkOf: by`. */
  openPull(pull: {
    by: string;
    head: string;
    base?: string;
    title?: string;
    body?: string;
    draft?: boolean;
    fromFork?: boolean;
  }): Promise<number>;
  editPull(
    number: number,
    change: { base?: string; draft?: boolean; state?: "open" | "closed"; body?: string },
  ): Promise<void>;
  /** The stand-ins leave the base branch as it is. */
  merge(number: number): Promise<void>;
  setLabels(number: number, labels: string[]): Promise<void>;
  openIssue(title: string, body: string): Promise<number>;
  pulls(): Promise<{ number: number; author: string; head: string; base: string; state: string }[]>;
  comment(number: number, by: string, body: string): Promise<void>;
  /** A person's comment on a new line of the head. Returns the thread's id. */
  startThread(number: number, by: string, place: { path: string; line: number }, body?: string): Promise<string>;
  /** A person's review with a body and no inline comments. On GitLab, a note. */
  submitReview(number: number, by: string, body: string): Promise<void>;
  reply(number: number, threadId: string, by: string, body: string): Promise<void>;
  resolveThread(number: number, threadId: string, by: string): Promise<void>;
  requestReviewer(number: number, by: string): Promise<void>;
  /** Our submitted reviews. On GitLab, the notes that stand for them. */
  reviews(number: number): Promise<SeenComment[]>;
  threads(number: number): Promise<SeenThread[]>;
  /** The conversation, less what `reviews` and `threads` list. */
  comments(number: number): Promise<SeenComment[]>;
  /** Each check or status on the commit, in its latest state. */
  checks(sha: string): Promise<{ name: string; state: "pending" | "passed" | "failed"; title: string }[]>;
}

export interface Fault {
  /** Tested against "METHOD /path". */
  on: RegExp;
  /** Only GitHub's stand-in knows "422". */
  answer: "403" | "422" | "500" | "502 after saving" | "rate limit";
  times?: number;
}

/** A forge for tests: the real server, or a stand-in that enforces the real rules. */
export interface ForgeWorld {
  /** A key of `FORGES`. */
  kind: string;
  /** The address that people would type, without an API path. */
  url: string;
  credentials: Credentials;
  botLogin: string;
  /** What the forge's API cannot do: comment on a range of lines, or resolve a thread. */
  lacks?: { ranges?: true; resolving?: true };
  addRepository(): Promise<WorldRepository>;
  /** Stand-ins only. */
  faults?: {
    inject(fault: Fault): void;
    /** Where a GitHub App's deliveries go. The other forges are told by `ensureWebhook`. */
    setWebhook?(url: string, secret: string): void;
    /** Holds deliveries back until the returned function sends them as told, or drops them. */
    holdDeliveries(): (how: "in order" | "reversed and doubled" | "drop") => Promise<void>;
    revokeCredentials(): () => void;
    /** Requests that broke the API's description. Tests expect none. */
    violations: string[];
  };
  close(): Promise<void>;
}

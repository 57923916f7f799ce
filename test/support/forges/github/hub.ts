import { createHmac, generateKeyPairSync, randomUUID } from "node:crypto";
import { JSONStringify } from "json-with-bigint";
import type { Fault } from "../world.ts";
import { example } from "./published.ts";
import type { Repo } from "./repo.ts";

export const APP = { id: 4242, slug: "assay-test", clientId: "Iv1.standin", clientSecret: "stand-in-client-secret" };
export const BOT = `${APP.slug}[bot]`;
export const INSTALLATION_ID = 77;

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly extra: { errors?: (string | object)[]; headers?: Record<string, string> } = {},
  ) {
    super(message);
  }
}

export const unprocessable = (reason: string) => new Refusal(422, "Unprocessable Entity", { errors: [reason] });

export function found<T>(thing: T | null | undefined): T {
  if (!thing) throw new Refusal(404, "Not Found");
  return thing;
}

export interface Token {
  /** Null reaches the whole installation. */
  repositories: Repo[] | null;
  permissions: Record<string, string>;
  /** Whose it is, unless it is the App's. */
  login?: string;
}

export const actorOf = (token: Token) => token.login ?? BOT;

export function holds(permissions: Record<string, string>, name: string, level: string): boolean {
  return permissions[name] === "write" || permissions[name] === level;
}

interface Attempt {
  id: bigint;
  guid: string;
  event: string;
  action: string;
  delivered_at: string;
  status_code: number;
  post(): Promise<number>;
}

/** All that the stand-in knows, and its outgoing webhooks. */
export class Hub {
  url = "";
  readonly keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
  readonly pem = this.keys.privateKey.export({ type: "pkcs1", format: "pem" }).toString();
  permissions: Record<string, string> = {
    checks: "write",
    contents: "write",
    emails: "read",
    issues: "read",
    merge_queues: "read",
    metadata: "read",
    pull_requests: "write",
  };
  /** The events that a manifest subscribed to. Null is all of them. */
  events: string[] | null = null;
  callbackUrls: string[] | null = null;
  revoked = false;
  /** Enterprise Server signs nothing until web commit signing is turned on. */
  signsCommits = true;
  webhook: { url: string; secret: string } | null = null;
  browser: { login: string; name?: string; email?: string; verified?: boolean } | null = null;
  readonly repos: Repo[] = [];
  readonly tokens = new Map<string, Token>();
  readonly manifestCodes = new Set<string>();
  readonly signInCodes = new Map<string, Hub["browser"]>();
  readonly userTokens = new Map<string, Hub["browser"]>();
  readonly faults: Fault[] = [];
  readonly violations: string[] = [];
  readonly requests: string[] = [];
  /** Newest first. */
  readonly attempts: Attempt[] = [];
  private readonly logins: string[] = [];
  private lastId = 2n ** 53n;
  private held: (() => Promise<void>)[] | null = null;
  private sending = Promise.resolve();

  /** Past 2^53, where every other one is changed by rounding. */
  nextId(): bigint {
    return ++this.lastId;
  }

  repo(fullName: string): Repo | undefined {
    return this.repos.find((repo) => repo.fullName.toLowerCase() === fullName.toLowerCase());
  }

  reaches(token: Token, repo: Repo | undefined): boolean {
    return Boolean(repo?.installed && (token.repositories?.includes(repo) ?? true));
  }

  user(login: string) {
    if (!this.logins.includes(login)) this.logins.push(login);
    const type = login.endsWith("[bot]") ? "Bot" : "User";
    return { ...example("issue_comment").sender, login, type, id: 1000 + this.logins.indexOf(login) };
  }

  /** Sends the published example of that event, with `fields` in place of its own. */
  emit(event: string, action: string, by: string, fields: object): void {
    const isWanted = event.startsWith("installation") || (this.events?.includes(event) ?? true);
    if (!this.webhook || !isWanted) return;
    const { url, secret } = this.webhook;
    const installation = { ...example(event, action).installation, id: INSTALLATION_ID };
    const body = JSONStringify({ ...example(event, action), action, installation, sender: this.user(by), ...fields });
    const headers = {
      "content-type": "application/json",
      "x-github-event": event,
      "x-github-delivery": randomUUID(),
      "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
    };
    // Like GitHub, it does not try a failed delivery again.
    const post = async () => {
      const response = await fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(10_000) });
      await response.text();
      return response.status;
    };
    this.attempt({ guid: headers["x-github-delivery"], event, action, post });
  }

  /** One that is held counts as unanswered. */
  attempt(delivery: Pick<Attempt, "guid" | "event" | "action" | "post">): void {
    const attempt = { ...delivery, id: this.nextId(), delivered_at: new Date().toISOString(), status_code: 0 };
    this.attempts.unshift(attempt);
    const send = async () => {
      attempt.status_code = await delivery.post().catch(() => 0);
    };
    if (this.held) this.held.push(send);
    else this.sending = this.sending.then(send);
  }

  delivered(): Promise<void> {
    return this.sending;
  }

  holdDeliveries() {
    const held = [];
    this.held = held;
    return async (how: "in order" | "reversed and doubled" | "drop") => {
      this.held = null;
      const sends = { "in order": held, "reversed and doubled": [...held, ...held].reverse(), drop: [] }[how];
      for (const send of sends) this.sending = this.sending.then(send);
      await this.sending;
    };
  }
}

import type { HostedRepository } from "../types.ts";
import type { Client } from "./client.ts";

export type Permissions = Partial<
  Record<"checks" | "contents" | "issues" | "merge_queues" | "metadata" | "pull_requests", "read" | "write">
>;

/** One repository, reached as an App or with a token. */
export interface Repo {
  readonly repository: HostedRepository;
  /** A client for calls that need these permissions. */
  client(permissions: Permissions): Client;
  /** Our own account's. A bot's ends with "[bot]". */
  login(): Promise<string>;
}

export async function ownAmong<T extends { user: { login: string } }>(repo: Repo, items: T[]): Promise<T[]> {
  const login = await repo.login();
  return items.filter((item) => item.user.login === login);
}

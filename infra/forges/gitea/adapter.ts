import { z } from "zod";
import type { RepositoryName } from "../../../domain/links.ts";
import { KeyedQueue } from "../../system/keyed-queue.ts";
import { remoteWithToken, siteUrlOf, tokenOf } from "../credentials.ts";
import { isForgeError, nullIfNotFound } from "../errors.ts";
import type { Connection, Credentials, ForgeAdapter, HostedForge, HostedRepository, TokenForge } from "../types.ts";
import { isProtected, mayStillWrite, permissionOf } from "./access.ts";
import type { Repo } from "./client.ts";
import { Client } from "./client.ts";
import { ensureComment } from "./comments.ts";
import { SCOPES } from "./errors.ts";
import { ensurePull, getPull, listOpenPulls, readIssues } from "./pulls.ts";
import { listComments, listCommentsSince, listReviewRequestsSince } from "./recent-comments.ts";
import { ensureReview, hasDraftReview } from "./reviews.ts";
import { Id, User } from "./shapes.ts";
import { ensureStatus } from "./statuses.ts";
import { ensureReply, ensureResolved, isResolved, listOwnComments, listResolutions } from "./threads.ts";
import { ensureWebhook, webhooks } from "./webhooks.ts";

const ADDRESS_FIX = "Give the address of Gitea's home page, such as https://gitea.example.com.";

const Repository = z
  .object({ id: Id, owner: User, name: z.string(), html_url: z.string() })
  .transform(({ id, owner, name, html_url }): HostedRepository => {
    return { forgeId: id, owner: owner.login, name, url: html_url, installationId: null };
  });

/** A name of dots alone would be read as a relative path. */
const isName = (name: string) => /^[\w.-]+$/.test(name) && !/^\.+$/.test(name);
const slug = ({ owner, name }: RepositoryName) => `${encodeURIComponent(owner)}/${encodeURIComponent(name)}`;

const repoOf = (client: Client, hosted: HostedRepository): Repo => ({
  client,
  path: `/repos/${slug(hosted)}`,
  forgeId: hosted.forgeId,
});

/** Serves Forgejo too. */
export const gitea: ForgeAdapter = {
  title: "Gitea",
  defaultUrl: "",
  pullsPath: "pulls",
  connect,
  openWithToken,
  // Gitea Actions uses GitHub's name for the server's address.
  tokenVariables: (env) => [
    {
      names: ["GITEA_TOKEN"],
      site: env.GITEA_SERVER_URL || (env.GITEA_ACTIONS && env.GITHUB_SERVER_URL),
      siteVariable: "GITEA_SERVER_URL",
    },
  ],
  tokenNeeds: { read: "the scopes read:repository, read:issue and read:user", post: `the scopes ${SCOPES}` },
  webhooks,
};

function connect(url: string, credentials: Credentials): Connection {
  const token = tokenOf(credentials, `Gitea needs an access token. Make one with the scopes ${SCOPES}.`);
  const client = new Client(siteUrlOf(url, "/api/v1", ADDRESS_FIX), token);
  return {
    self: () => client.readSelf(),
    async findRepository(name) {
      if (!isName(name.owner) || !isName(name.name)) return null;
      return client.get(`/repos/${slug(name)}`, Repository).catch(nullIfNotFound);
    },
    ensureWebhook: (repository, hookUrl, secret) => ensureWebhook(repoOf(client, repository), hookUrl, secret),
    forgeOf: ({ forgeId }) => forgeOf(client, token, forgeId),
  };
}

async function openWithToken(url: string, token: string, name: RepositoryName): Promise<TokenForge> {
  const client = new Client(url, token);
  const repository = await client.get(`/repos/${slug(name)}`, Repository);
  const repo = repoOf(client, repository);
  return {
    ...forgeOf(client, token, repository.forgeId, repository),
    repository,
    listOwnComments: (number) => listOwnComments(repo, number),
    async sendEmptyComment(number) {
      // Each of the two needs a scope of its own.
      const review = client.send("POST", `${repo.path}/pulls/${number}/reviews`, { event: "COMMENT" });
      await review.catch((error) => isForgeError(error, "rejected") || Promise.reject(error));
      return client.send("POST", `${repo.path}/issues/${number}/comments`, { body: "" });
    },
    hasDraftReview: (number) => hasDraftReview(repo, number),
  };
}

/** An account's reviews of a pull request share one draft, and an edit overwrites a comment, so these writes are queued. */
const writes = new KeyedQueue();

/** Routes take a repository's name, and after a renaming the old one may pass to another, so it is first found by its id. */
function forgeOf(client: Client, token: string, forgeId: string, known?: HostedRepository): HostedForge {
  async function located(): Promise<HostedRepository> {
    known ??= await client.get(`/repositories/${forgeId}`, Repository);
    return known;
  }
  const withRepo =
    <Args extends unknown[], T>(call: (repo: Repo, ...args: Args) => Promise<T>) =>
    async (...args: Args) =>
      call(repoOf(client, await located()), ...args);
  const queued = <Args extends unknown[], T>(write: (repo: Repo, number: number, ...args: Args) => Promise<T>) =>
    withRepo((repo, number: number, ...args: Args) =>
      writes.run(`${repo.client.url} ${repo.forgeId} ${number}`, () => write(repo, number, ...args)),
    );
  return {
    bodyLimit: 65_000,
    polling: {
      readRepository: located,
      listReviewRequestsSince: withRepo(listReviewRequestsSince),
      listResolutions: withRepo(listResolutions),
    },
    remote: async () => remoteWithToken(`${client.url}/${slug(await located())}`, await client.login(), token),
    permissionOf: withRepo(permissionOf),
    mayStillWrite: withRepo(mayStillWrite),
    isProtected: withRepo(isProtected),
    ensurePull: withRepo(ensurePull),
    getPull: withRepo(getPull),
    listOpenPulls: withRepo(listOpenPulls),
    listCommentsSince: withRepo(listCommentsSince),
    listComments: withRepo(listComments),
    readIssues: withRepo(readIssues),
    ensureCheck: withRepo(ensureStatus),
    ensureComment: withRepo(ensureComment),
    ensureReview: queued(ensureReview),
    ensureReply: queued(ensureReply),
    isResolved: withRepo(isResolved),
    ensureResolved: queued(ensureResolved),
  };
}

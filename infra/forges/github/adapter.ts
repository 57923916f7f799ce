import type { Remote } from "../../git/remote.ts";
import { remoteWithToken } from "../credentials.ts";
import type { Connection, Credentials, ForgeAdapter, HostedForge } from "../types.ts";
import { isProtected, permissionOf } from "./access.ts";
import { App, InstalledRepo } from "./app.ts";
import { ensureCheck } from "./checks.ts";
import { ensureComment, ensureReply, listComments, listCommentsSince, MAX_BODY_LENGTH } from "./comments.ts";
import { findRepository } from "./installations.ts";
import { listClosingIssues, readIssues } from "./issues.ts";
import { ensurePull, getPull, listOpenPulls } from "./pulls.ts";
import { ReviewWriter } from "./reviews.ts";
import { signCommit } from "./signed-commit.ts";
import { ensureResolved, isResolved } from "./threads.ts";
import { webhooks } from "./webhooks.ts";
import { openWithToken, tokenVariables } from "./with-token.ts";

export const github: ForgeAdapter = {
  title: "GitHub",
  defaultUrl: "https://github.com",
  pullsPath: "pull",
  connect,
  openWithToken,
  tokenVariables,
  tokenNeeds: {
    read: "the permissions contents: read and pull-requests: read",
    post: "the permissions contents: read and pull-requests: write (a fork's pull_request job is never given write)",
  },
  webhooks,
};

/** Installation tokens are cached for as long as the connection is kept. */
function connect(url: string, credentials: Credentials): Connection {
  const app = new App(url, credentials);
  return {
    self: async () => ({ login: (await app.fetchIdentity()).login, isBot: true }),
    findRepository: (name) => findRepository(app, name),
    ensureWebhook: async () => {},
    forgeOf: (repository) => forgeOf(new InstalledRepo(app, repository)),
  };
}

function forgeOf(repo: InstalledRepo): HostedForge {
  return {
    bodyLimit: MAX_BODY_LENGTH,
    hasCheckRuns: true,
    polling: null,
    remote: (access) => remote(repo, access),
    permissionOf: (...args) => permissionOf(repo, ...args),
    isProtected: (branch) => isProtected(repo, branch),
    signCommit: (...args) => signCommit(repo, () => remote(repo, "read"), ...args),
    ensurePull: (pull) => ensurePull(repo, pull),
    getPull: (number) => getPull(repo, number),
    listOpenPulls: () => listOpenPulls(repo),
    listCommentsSince: (since) => listCommentsSince(repo, since),
    listComments: (number) => listComments(repo, number),
    listClosingIssues: (number) => listClosingIssues(repo, number),
    readIssues: (numbers) => readIssues(repo, numbers),
    ensureCheck: (post) => ensureCheck(repo, post),
    ensureReview: async (number, post) => new ReviewWriter(repo, number, post).ensure(),
    ensureComment: (...args) => ensureComment(repo, ...args),
    ensureReply: (...args) => ensureReply(repo, ...args),
    isResolved: (...args) => isResolved(repo, ...args),
    ensureResolved: (...args) => ensureResolved(repo, ...args),
  };
}

async function remote(repo: InstalledRepo, access: "read" | "write"): Promise<Remote> {
  const { owner, name } = repo.repository;
  const url = `${repo.app.addresses.web}/${encodeURIComponent(owner)}/${encodeURIComponent(name)}`;
  return remoteWithToken(url, "x-access-token", await repo.tokenSource({ contents: access }).token());
}

import { z } from "zod";
import { Remote } from "../../git/remote.ts";
import { nullIfNotFound } from "../errors.ts";
import type { Connection, Credentials, ForgeAdapter, HostedForge } from "../types.ts";
import { permissionOf } from "./account-permission.ts";
import { App, Installed } from "./app.ts";
import { ensureCheck } from "./checks.ts";
import { ensureComment, ensureReply, listCommentsSince, MAX_BODY_LENGTH } from "./comments.ts";
import { findRepository } from "./installations.ts";
import { ensurePull, getPull, listOpenPulls } from "./pulls.ts";
import { ReviewWriter } from "./reviews.ts";
import { signCommit } from "./signed-commit.ts";
import { ensureResolved, isResolved } from "./threads.ts";
import { webhooks } from "./webhooks.ts";

export const github: ForgeAdapter = {
  title: "GitHub",
  defaultUrl: "https://github.com",
  pullsPath: "pull",
  connect,
  webhooks,
};

/** Installation tokens are cached for as long as the connection is kept. */
function connect(url: string, credentials: Credentials): Connection {
  const app = new App(url, credentials);
  return {
    self: async () => ({ login: (await app.fetchIdentity()).login, isBot: true }),
    findRepository: (name) => findRepository(app, name),
    ensureWebhook: async () => {},
    forgeOf: (repository) => forgeOf(new Installed(app, repository)),
  };
}

function forgeOf(on: Installed): HostedForge {
  return {
    abilities: { bodyLimit: MAX_BODY_LENGTH, ranges: true, resolving: true },
    hasCheckRuns: true,
    polling: null,
    remote: (access) => remote(on, access),
    permissionOf: (...args) => permissionOf(on, ...args),
    isProtected: (branch) => isProtected(on, branch),
    signCommit: (...args) => signCommit(on, () => remote(on, "read"), ...args),
    ensurePull: (pull) => ensurePull(on, pull),
    getPull: (number) => getPull(on, number),
    listOpenPulls: () => listOpenPulls(on),
    listCommentsSince: (since) => listCommentsSince(on, since),
    ensureCheck: (post) => ensureCheck(on, post),
    ensureReview: async (number, post) => new ReviewWriter(on, number, post).ensure(),
    ensureComment: (...args) => ensureComment(on, ...args),
    ensureReply: (...args) => ensureReply(on, ...args),
    isResolved: (...args) => isResolved(on, ...args),
    ensureResolved: (...args) => ensureResolved(on, ...args),
  };
}

async function remote(on: Installed, access: "read" | "write"): Promise<Remote> {
  const { owner, name } = on.repository;
  const address = new URL(`${on.app.addresses.web}/${encodeURIComponent(owner)}/${encodeURIComponent(name)}.git`);
  address.username = "x-access-token";
  address.password = await on.bearer({ contents: access }).token();
  return new Remote(address.href);
}

async function isProtected(on: Installed, branch: string): Promise<boolean> {
  const route = "GET /repos/{owner}/{repo}/branches/{branch}";
  const Branch = z.object({ protected: z.boolean() });
  const found = await on.with({ contents: "read" }).get(route, { branch }, Branch).catch(nullIfNotFound);
  return found?.protected ?? false;
}

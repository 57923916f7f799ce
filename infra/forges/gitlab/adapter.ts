import { z } from "zod";
import type { RepositoryName } from "../../../domain/links.ts";
import type { Remote } from "../../git/remote.ts";
import { remoteWithToken, siteUrlOf, tokenOf } from "../credentials.ts";
import { nullIfNotFound } from "../errors.ts";
import type { Connection, Credentials, ForgeAdapter, HostedForge, HostedRepository, TokenForge } from "../types.ts";
import { isProtected, permissionOf } from "./access.ts";
import { type Client, createClient, type Project } from "./client.ts";
import {
  ensureComment,
  ensureReply,
  ensureResolved,
  isResolved,
  listOwnComments,
  listResolutions,
} from "./comments.ts";
import { listClosingIssues, readIssues } from "./issues.ts";
import { ensurePull, getPull, listOpenPulls } from "./pulls.ts";
import { listComments, listCommentsSince, listReviewRequestsSince } from "./recent-notes.ts";
import { ensureReview } from "./reviews.ts";
import { actorOf, id, read, user } from "./shapes.ts";
import { ensureCheck } from "./statuses.ts";
import { ensureWebhook, webhooks } from "./webhooks.ts";

const projectShape = z.object({ id, path: z.string(), namespace: z.object({ full_path: z.string() }) });

export const gitlab: ForgeAdapter = {
  title: "GitLab",
  defaultUrl: "https://gitlab.com",
  pullsPath: "-/merge_requests",
  hasNestedGroups: true,
  connect,
  openWithToken,
  // As `glab` and GitLab CI have them.
  tokenVariables: (env) => [
    {
      names: ["GITLAB_TOKEN"],
      site: env.GITLAB_HOST || env.CI_SERVER_URL || gitlab.defaultUrl,
      siteVariable: "GITLAB_HOST",
    },
  ],
  tokenNeeds: {
    read: "the Reporter role and the scopes read_api and read_repository (CI_JOB_TOKEN will not do)",
    post: "the Reporter role and the scope api (CI_JOB_TOKEN will not do)",
  },
  webhooks,
};

function connect(url: string, credentials: Credentials): Connection {
  const client = createClient(
    siteUrlOf(url, "/api/v4", "Give GitLab's address with its scheme, such as https://gitlab.com."),
    tokenOf(credentials, "GitLab needs an access token with the api scope. Give it alone, as `token`."),
  );
  return {
    self: async () => actorOf(await read(user, client.Users.showCurrentUser())),
    findRepository: ({ owner, name }) => readRepository(client, `${owner}/${name}`).catch(nullIfNotFound),
    ensureWebhook: ({ forgeId }, hookUrl, secret) => ensureWebhook({ client, id: forgeId }, hookUrl, secret),
    forgeOf: ({ forgeId }) => forgeOf({ client, id: forgeId }),
  };
}

async function openWithToken(url: string, token: string, { owner, name }: RepositoryName): Promise<TokenForge> {
  const client = createClient(url, token);
  const repository = await readRepository(client, `${owner}/${name}`);
  const project = { client, id: repository.forgeId };
  return {
    ...forgeOf(project),
    repository,
    listOwnComments: (number) => listOwnComments(project, number),
    sendEmptyComment: (number) => client.MergeRequestNotes.create(project.id, number, ""),
  };
}

function forgeOf(project: Project): HostedForge {
  return {
    bodyLimit: 1_000_000,
    checksInPipelines: true,
    polling: {
      readRepository: () => readRepository(project.client, project.id),
      listReviewRequestsSince: (since) => listReviewRequestsSince(project, since),
      listResolutions: (number) => listResolutions(project, number),
    },
    remote: () => remoteOf(project),
    permissionOf: (...args) => permissionOf(project, ...args),
    isProtected: (branch) => isProtected(project, branch),
    ensurePull: (pull) => ensurePull(project, pull),
    getPull: (number) => getPull(project, number),
    listOpenPulls: () => listOpenPulls(project),
    listCommentsSince: (since) => listCommentsSince(project, since),
    listComments: (number) => listComments(project, number),
    listClosingIssues: (number) => listClosingIssues(project, number),
    readIssues: (numbers) => readIssues(project, numbers),
    ensureCheck: (post) => ensureCheck(project, post),
    ensureReview: (...args) => ensureReview(project, ...args),
    ensureComment: (...args) => ensureComment(project, ...args),
    ensureReply: (...args) => ensureReply(project, ...args),
    isResolved: (...args) => isResolved(project, ...args),
    ensureResolved: (...args) => ensureResolved(project, ...args),
  };
}

async function readRepository(client: Client, idOrPath: string): Promise<HostedRepository> {
  const { id: forgeId, path: name, namespace } = await read(projectShape, client.Projects.show(idOrPath));
  const owner = namespace.full_path;
  return { forgeId, owner, name, url: `${client.url}/${owner}/${name}`, installationId: null };
}

/** The path is read afresh: after a move, the old one may name another project. */
async function remoteOf({ client, id }: Project): Promise<Remote> {
  return remoteWithToken((await readRepository(client, id)).url, "oauth2", client.token);
}

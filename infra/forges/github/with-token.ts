import { z } from "zod";
import type { RepositoryName } from "../../../domain/links.ts";
import { remoteWithToken } from "../credentials.ts";
import { isForgeError } from "../errors.ts";
import type { TokenForge, TokenVariables } from "../types.ts";
import { addressesOf, Client } from "./client.ts";
import { ensureComment, listComments, listOwnComments, MAX_BODY_LENGTH } from "./comments.ts";
import { Repository } from "./installations.ts";
import { listClosingIssues, readIssues } from "./issues.ts";
import { getPull } from "./pulls.ts";
import type { Repo } from "./repo.ts";
import { hasDraftReview, ReviewWriter } from "./reviews.ts";
import { ensureResolved } from "./threads.ts";

const Account = z.object({ login: z.string() });

/** As `gh` and GitHub Actions have them. `GH_HOST` may name github.com, which no enterprise token is for. */
export function tokenVariables(env: NodeJS.ProcessEnv): TokenVariables[] {
  const enterprise = /(?:^|[/.])github\.com\/*$/i.test(env.GH_HOST?.trim() ?? "") ? undefined : env.GH_HOST;
  return [
    { names: ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"], site: enterprise, siteVariable: "GH_HOST" },
    {
      names: ["GH_TOKEN", "GITHUB_TOKEN"],
      site: env.GITHUB_SERVER_URL || "https://github.com",
      siteVariable: "GITHUB_SERVER_URL",
    },
  ];
}

export async function openWithToken(url: string, token: string, where: RepositoryName): Promise<TokenForge> {
  const addresses = addressesOf(url);
  const clientOf = ({ owner, name }: RepositoryName) =>
    new Client(addresses, { token: async () => token }, { owner, repo: name });
  // The answer has the present name of a repository that was renamed.
  const { id, owner, name } = await clientOf(where).get("GET /repos/{owner}/{repo}", {}, Repository);
  const page = `${addresses.web}/${owner.login}/${name}`;
  const repository = { forgeId: id, owner: owner.login, name, url: page, installationId: null };
  const client = clientOf(repository);
  let login: string | undefined;
  const repo: Repo = { repository, client: () => client, login: async () => (login ??= await readLogin(client)) };
  return {
    repository,
    bodyLimit: MAX_BODY_LENGTH,
    remote: async () => remoteWithToken(page, "x-access-token", token),
    getPull: (number) => getPull(repo, number),
    listComments: (number) => listComments(repo, number),
    listOwnComments: (number) => listOwnComments(repo, number),
    listClosingIssues: (number) => listClosingIssues(repo, number),
    readIssues: (numbers) => readIssues(repo, numbers),
    sendEmptyComment: (issue_number) =>
      client.send("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", { issue_number, body: "" }),
    hasDraftReview: (number) => hasDraftReview(repo, number),
    ensureReview: (number, post) => new ReviewWriter(repo, number, post).ensure(),
    ensureComment: (...args) => ensureComment(repo, ...args),
    ensureResolved: (...args) => ensureResolved(repo, ...args),
  };
}

/** A job's token is an App's, to which `GET /user` is closed. */
async function readLogin(client: Client): Promise<string> {
  try {
    return (await client.get("GET /user", {}, Account)).login;
  } catch (error) {
    if (!isForgeError(error, "permission")) throw error;
    const { viewer } = await client.graphql("query { viewer { login } }", {}, z.object({ viewer: Account }));
    return viewer.login.replace(/(\[bot\])?$/, "[bot]");
  }
}

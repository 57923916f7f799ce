import { z } from "zod";
import type { RepositoryName } from "../../../domain/links.ts";
import { Remote } from "../../git/remote.ts";
import { ForgeError, nullIfNotFound } from "../errors.ts";
import type { Connection, Credentials, ForgeAdapter, HostedRepository } from "../types.ts";
import { Client, type Repo } from "./client.ts";
import { SCOPES } from "./errors.ts";
import { giteaForge } from "./forge.ts";
import { ensureHook } from "./hooks.ts";
import { Id, User } from "./shapes.ts";
import { webhooks } from "./webhooks.ts";

const Repository = z
  .object({ id: Id, owner: User, name: z.string(), html_url: z.string() })
  .transform(({ id, owner, name, html_url }): HostedRepository => {
    return { forgeId: id, owner: owner.login, name, url: html_url, installationId: null };
  });

/** Dots alone would climb out of the route. */
const isName = (name: string) => /^[\w.-]+$/.test(name) && !/^\.+$/.test(name);
const slug = ({ owner, name }: RepositoryName) => `${encodeURIComponent(owner)}/${encodeURIComponent(name)}`;

function homeOf(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : null;
  if (!parsed || !/^https?:$/.test(parsed.protocol)) {
    throw new ForgeError("rejected", "Give the address of Gitea's home page, such as https://gitea.example.com.");
  }
  return `${parsed.origin}${parsed.pathname}`.replace(/(\/api\/v1)?\/*$/, "");
}

function tokenOf(credentials: Credentials): string {
  const token = "token" in credentials ? credentials.token.trim() : "";
  if (/^[!-~]+$/.test(token)) return token;
  throw new ForgeError("credentials", `Gitea needs an access token. Make one with the scopes ${SCOPES}.`);
}

/** Serves Forgejo too. */
export const gitea: ForgeAdapter = {
  title: "Gitea",
  defaultUrl: "",
  pullsPath: "pulls",
  connect,
  webhooks,
};

function connect(url: string, credentials: Credentials): Connection {
  const token = tokenOf(credentials);
  const client = new Client(homeOf(url), token);
  const repoOf = (hosted: HostedRepository): Repo => ({
    client,
    path: `/repos/${slug(hosted)}`,
    forgeId: hosted.forgeId,
  });

  async function remoteOf(repository: RepositoryName): Promise<Remote> {
    const address = new URL(`${client.url}/${slug(repository)}.git`);
    address.username = await client.login();
    address.password = encodeURIComponent(token);
    return new Remote(address.href);
  }

  return {
    self: () => client.readSelf(),
    async findRepository(name) {
      if (!isName(name.owner) || !isName(name.name)) return null;
      return client.get(`/repos/${slug(name)}`, Repository).catch(nullIfNotFound);
    },
    ensureWebhook: (repository, hookUrl, secret) => ensureHook(repoOf(repository), hookUrl, secret),
    forgeOf: ({ forgeId }) =>
      giteaForge(async () => {
        const hosted = await client.get(`/repositories/${forgeId}`, Repository);
        return { hosted, repo: repoOf(hosted), remote: () => remoteOf(hosted) };
      }),
  };
}

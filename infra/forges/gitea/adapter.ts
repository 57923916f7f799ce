import { z } from "zod";
import type { RepositoryName } from "../../../domain/links.ts";
import { remoteWithToken, siteUrlOf, tokenOf } from "../credentials.ts";
import { nullIfNotFound } from "../errors.ts";
import type { Connection, Credentials, ForgeAdapter, HostedRepository } from "../types.ts";
import { Client, type Repo } from "./client.ts";
import { SCOPES } from "./errors.ts";
import { giteaForge } from "./forge.ts";
import { Id, User } from "./shapes.ts";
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

/** Serves Forgejo too. */
export const gitea: ForgeAdapter = {
  title: "Gitea",
  defaultUrl: "",
  pullsPath: "pulls",
  connect,
  webhooks,
};

function connect(url: string, credentials: Credentials): Connection {
  const token = tokenOf(credentials, `Gitea needs an access token. Make one with the scopes ${SCOPES}.`);
  const client = new Client(siteUrlOf(url, "/api/v1", ADDRESS_FIX), token);
  const repoOf = (hosted: HostedRepository): Repo => ({
    client,
    path: `/repos/${slug(hosted)}`,
    forgeId: hosted.forgeId,
  });

  return {
    self: () => client.readSelf(),
    async findRepository(name) {
      if (!isName(name.owner) || !isName(name.name)) return null;
      return client.get(`/repos/${slug(name)}`, Repository).catch(nullIfNotFound);
    },
    ensureWebhook: (repository, hookUrl, secret) => ensureWebhook(repoOf(repository), hookUrl, secret),
    forgeOf: ({ forgeId }) =>
      giteaForge(async () => {
        const hosted = await client.get(`/repositories/${forgeId}`, Repository);
        const remote = async () => remoteWithToken(`${client.url}/${slug(hosted)}`, await client.login(), token);
        return { hosted, repo: repoOf(hosted), remote };
      }),
  };
}

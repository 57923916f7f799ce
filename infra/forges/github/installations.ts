import { z } from "zod";
import type { RepositoryName } from "../../../domain/links.ts";
import { nullIfNotFound } from "../errors.ts";
import type { Credentials, HostedRepository } from "../types.ts";
import { App } from "./app.ts";
import { Client } from "./client.ts";
import { Id } from "./shapes.ts";

const Installation = z.object({ id: Id, suspended_at: z.string().nullish() });
export const Repository = z.object({ id: Id, name: z.string(), owner: z.object({ login: z.string() }) });
const Repositories = z.object({ repositories: z.array(Repository) }).transform((page) => page.repositories);

/** Every repository that the App reaches now. A suspended installation reaches none. */
export async function listInstalledRepositories(url: string, credentials: Credentials): Promise<HostedRepository[]> {
  const app = new App(url, credentials);
  const found: HostedRepository[] = [];
  for (const { id, suspended_at } of await app.client.list("GET /app/installations", {}, z.array(Installation))) {
    if (suspended_at) continue;
    const client = new Client(app.addresses, app.tokenSource(id, { permissions: { metadata: "read" } }));
    const repositories = await client.list("GET /installation/repositories", {}, Repositories);
    found.push(...repositories.map((repository) => toHostedRepository(app, id, repository)));
  }
  return found;
}

export async function findRepository(app: App, { owner, name }: RepositoryName): Promise<HostedRepository | null> {
  const where = { owner, repo: name };
  const route = "GET /repos/{owner}/{repo}";
  const installation = await app.client.get(`${route}/installation`, where, Installation).catch(nullIfNotFound);
  if (!installation) return null;
  const tokens = app.tokenSource(installation.id, { repositories: [name], permissions: { metadata: "read" } });
  const repository = await new Client(app.addresses, tokens).get(route, where, Repository).catch(nullIfNotFound);
  return repository && toHostedRepository(app, installation.id, repository);
}

function toHostedRepository(
  app: App,
  installationId: string,
  { id, owner, name }: z.infer<typeof Repository>,
): HostedRepository {
  return { forgeId: id, owner: owner.login, name, url: `${app.addresses.web}/${owner.login}/${name}`, installationId };
}

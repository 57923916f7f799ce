import { randomUUID } from "node:crypto";
import { z } from "zod";
import { findConnection, openConnection, webhookSecretOf, webhookUrlOf } from "../../app/connections.ts";
import { announceLimits } from "../../app/quota/announce.ts";
import type { Services } from "../../app/services.ts";
import { catchUp } from "../../app/sync/catch-up.ts";
import { findHostedRepository, insertHostedRepository, syncInstallations } from "../../app/sync/installations.ts";
import { syncRepository } from "../../app/sync/sync-repository.ts";
import { invalid, Problem } from "../../domain/errors.ts";
import { fullName } from "../../domain/links.ts";
import { setCollaborator } from "../../infra/db/collaborators.ts";
import { pageOfRepositories } from "../../infra/db/lists/repositories.ts";
import { freeSlug, stopKeepingOut } from "../../infra/db/removal.ts";
import { insertRepository } from "../../infra/db/repository-setup.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import type { Caller } from "../access.ts";
import { authorizeInstance, authorizeRepository, listedPermission, type RepositoryRef, reachOf } from "../access.ts";
import { gatherFaults, namedPage, parse, requiredText, type WithBody, type WithQuery } from "../input.ts";
import { showPage } from "../views/common.ts";
import { showRepository } from "../views/repositories.ts";
import { addressInput, checkedAddress } from "./repository-address.ts";

/** A repository's pages are at /OWNER/NAME, so an owner cannot be named like another top-level path. */
const TOP_LEVEL_PATHS = new Set(
  "account api assets healthz login logout mcp metrics readyz settings setup today webhooks".split(" "),
);

const nameSchema = z
  .string()
  .max(100)
  .regex(/^(?!\.+$)[\w.][\w.-]*$/, "must be made of letters, digits, dots, dashes and underscores");

const isFree = (owner: string) => !TOP_LEVEL_PATHS.has(owner.toLowerCase());
const TAKEN = "is a path that Assay itself uses";

/** On GitLab, `owner` holds nested groups, joined by "/". */
const hostedInput = z.object({
  connection: z.string(),
  owner: requiredText(255).refine(isFree, TAKEN),
  name: nameSchema,
});

const gitInput = z.object({
  owner: nameSchema.refine(isFree, TAKEN),
  name: nameSchema,
  forge: z.enum(["git"], "must be git. For a hosted forge, give `connection` instead"),
  ...addressInput.shape,
});

export const repositoryInput = z.union([gitInput, hostedInput]);

const adderOf = ({ user }: Caller) => ({ actor: user.login, admin: user });

async function addGitRepository(services: Services, caller: Caller, body: unknown) {
  const id = randomUUID();
  const [given, address] = await gatherFaults(
    () => parse(gitInput, body),
    () => checkedAddress(services, id, parse(gitInput.pick({ forge: true, url: true }), body).url),
  );
  const values = { ...given, ...address, id, slug: await freeSlug(services.db, fullName(given)) };
  return (await insertRepository(services.db, values, adderOf(caller))) ?? refuseSecond(given);
}

function refuseSecond(given: { owner: string; name: string }): never {
  throw new Problem(409, "repository_exists", `${fullName(given)} has already been added.`, { field: "name" });
}

/** Leaves it to the caller to announce the limits of one that is on. */
export async function addOneRepository(services: Services, caller: Caller, body: unknown): Promise<Repository> {
  authorizeInstance(services, caller, "addRepository");
  if (!Object.hasOwn(Object(body), "connection")) return addGitRepository(services, caller, body);
  const given = parse(hostedInput, body);
  return (await addHostedRepository(services, caller, given)) ?? refuseSecond(given);
}

export async function addRepository(services: Services, caller: Caller, { body }: WithBody) {
  const repository = await addOneRepository(services, caller, body);
  if (repository.enabled) await announceLimits(services);
  return showRepository({ repository, permission: "admin" });
}

export async function listRepositories(services: Services, caller: Caller, { query }: WithQuery) {
  const page = await pageOfRepositories(services.db, await reachOf(services, caller), parse(namedPage, query));
  return showPage(page, (row) =>
    showRepository({ ...row, permission: listedPermission(services, caller, row.permission) ?? "read" }),
  );
}

export async function getRepository(services: Services, caller: Caller, input: RepositoryRef) {
  return showRepository(await authorizeRepository(services, caller, input, "read"));
}

export async function sync(services: Services, caller: Caller, input: RepositoryRef) {
  await syncRepository(services, (await authorizeRepository(services, caller, input, "sync")).repository);
  return { synced: true };
}

/** Registers the webhook too. A GitHub App's repository may be there already, from its installation. */
async function addHostedRepository(
  services: Services,
  caller: Caller,
  given: z.output<typeof hostedInput>,
): Promise<Repository | undefined> {
  const { db } = services;
  const row = await findConnection(db, given.connection);
  if (!row) throw invalid("connection", "There is no such connection. GET /connections lists them.");
  const connection = openConnection(services, row);
  const hosted = await connection.findRepository(given);
  if (!hosted)
    throw invalid(
      "name",
      `${row.login} cannot see ${fullName(given)} on ${row.url}. Check the name, and give it access.`,
    );
  await connection.ensureWebhook(hosted, webhookUrlOf(services, row.id), webhookSecretOf(services, row));

  await stopKeepingOut(db, row.id, hosted.forgeId);
  if (row.forge === "github") await syncInstallations(services, row);
  const repository =
    row.forge === "github"
      ? await findHostedRepository(db, row.id, hosted.forgeId)
      : await insertHostedRepository(db, row, hosted, adderOf(caller));
  if (!repository || repository.removedAt) return undefined;
  const { user } = caller;
  await db.transaction((tx) => setCollaborator(tx, user.login, { repository, user, permission: "admin" }));
  await catchUp(services, repository).catch((err) => services.log.warn({ err }, "A new repository could not be read"));
  return repository;
}

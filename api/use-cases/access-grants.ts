import { z } from "zod";
import { permissionFrom } from "../../app/access/permissions.ts";
import type { Services } from "../../app/services.ts";
import { PERMISSIONS } from "../../domain/access.ts";
import { GRANTED, grantsInForce } from "../../domain/access-grants.ts";
import { invalid } from "../../domain/errors.ts";
import { fullName } from "../../domain/links.ts";
import { listGrants, replaceGrant } from "../../infra/db/access-grants.ts";
import { findCollaborator } from "../../infra/db/collaborators.ts";
import { recordEvent } from "../../infra/db/events.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import { authorizeInstance, authorizeRepository, type Caller, type RepositoryRef } from "../access.ts";
import { parse, requiredText, type WithBody } from "../input.ts";

const MAX_GRANTS = 200;

const group = requiredText(255).nullable().describe("As the provider names it, or null for everyone who can sign in");

export const instanceGrantInput = z.strictObject({
  group,
  permission: z.enum(PERMISSIONS).nullable().describe("Null removes the grant"),
});

export const grantInput = z.strictObject({
  group,
  permission: z
    .enum(GRANTED)
    .nullable()
    .describe("`none` shuts the instance's grant out. Null removes the repository's own."),
});

async function list({ db }: Services, repositoryId: string | null) {
  const grants = grantsInForce(await listGrants(db, repositoryId), repositoryId);
  const items = grants.map((grant) => ({
    group: grant.group,
    permission: grant.permission,
    inherited: grant.repositoryId !== repositoryId,
  }));
  return { items, next: null };
}

async function save(
  services: Services,
  caller: Caller,
  repository: Repository | null,
  given: z.output<typeof grantInput>,
) {
  const { group, permission } = given;
  const repositoryId = repository?.id ?? null;
  await services.db.transaction(async (tx) => {
    const before = await replaceGrant(tx, { repositoryId, group }, permission);
    if (before === permission) return;
    if (
      !before &&
      (await listGrants(tx, repositoryId)).filter((grant) => grant.repositoryId === repositoryId).length > MAX_GRANTS
    )
      throw invalid("group", `At most ${MAX_GRANTS} groups can be given access in one place. Remove one first.`);
    const whom = group === null ? { everyone: true } : { group };
    await recordEvent(tx, {
      actor: caller.user.login,
      action: "access.changed",
      target: repository ? fullName(repository) : "instance",
      before: { ...whom, permission: before },
      after: { ...whom, permission },
    });
  });
  return list(services, repositoryId);
}

export async function listRepositoryGrants(services: Services, caller: Caller, input: RepositoryRef) {
  return list(services, (await authorizeRepository(services, caller, input, "read")).repository.id);
}

export async function setRepositoryGrant(services: Services, caller: Caller, input: RepositoryRef & WithBody) {
  const { repository } = await authorizeRepository(services, caller, input, "manageCollaborators");
  return save(services, caller, repository, parse(grantInput, input.body));
}

/** What the caller would hold after `setRepositoryGrant`. */
export async function previewGrant(services: Services, caller: Caller, input: RepositoryRef & WithBody) {
  const { repository } = await authorizeRepository(services, caller, input, "manageCollaborators");
  const { group, permission } = parse(grantInput, input.body);
  const repositoryId = repository.id;
  const grants = (await listGrants(services.db, repositoryId)).filter(
    (grant) => grant.repositoryId === null || grant.group !== group,
  );
  if (permission) grants.push({ repositoryId, group, permission });
  const entry = await findCollaborator(services.db, repositoryId, caller.user.id);
  return permissionFrom(services, caller.user, { repositoryId, grants, entry: entry?.permission ?? null });
}

export async function listInstanceGrants(services: Services, caller: Caller) {
  authorizeInstance(services, caller, "readPeople");
  return list(services, null);
}

export async function setInstanceGrant(services: Services, caller: Caller, { body }: WithBody) {
  authorizeInstance(services, caller, "managePeople");
  return save(services, caller, null, parse(instanceGrantInput, body));
}

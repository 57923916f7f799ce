import { z } from "zod";
import { changeAccess } from "../../app/access/change-access.ts";
import { followsForge } from "../../app/access/forge-access.ts";
import { isInstanceAdmin, permissionFrom, permissionOn, permissionWith } from "../../app/access/permissions.ts";
import type { Services } from "../../app/services.ts";
import { agentPermission, loginSchema, PERMISSIONS, type Permission } from "../../domain/access.ts";
import { Problem } from "../../domain/errors.ts";
import { listGrants } from "../../infra/db/access-grants.ts";
import { pageOfCollaborators } from "../../infra/db/lists/people.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import { findUser } from "../../infra/db/users.ts";
import { authorizeRepository, type Caller, type RepositoryRef } from "../access.ts";
import { gatherFaults, namedPage, parse, type WithBody, type WithQuery } from "../input.ts";
import { showPage } from "../views/common.ts";
import { isPending } from "../views/people.ts";
import { granteeKind, resolveGrantee } from "./grantee.ts";

export const collaboratorInput = z.object({ permission: z.enum(PERMISSIONS), kind: granteeKind });

type CollaboratorRef = RepositoryRef & { login: string };

function whyItDiffers(services: Services, user: User) {
  if (user.kind === "agent") return "creator";
  if (user.disabledAt) return "disabled";
  return isInstanceAdmin(services, user) ? "instance_admin" : "grant";
}

export async function listCollaborators(services: Services, caller: Caller, input: RepositoryRef & WithQuery) {
  const { repository } = await authorizeRepository(services, caller, input, "read");
  const page = await pageOfCollaborators(services.db, repository.id, parse(namedPage, input.query));
  const grants = await listGrants(services.db, repository.id);
  const held = (user: User, entry: Permission | null) =>
    permissionFrom(services, user, { repositoryId: repository.id, grants, entry });
  return showPage(page, ({ user, entry: { permission, creatorPermission }, isFromForge, creator, creatorEntry }) => {
    const in_force = creator
      ? agentPermission(permission, creatorPermission, held(creator, creatorEntry))
      : held(user, permission);
    const because = in_force === permission ? null : whyItDiffers(services, user);
    const { login, kind } = user;
    return { login, kind, permission, in_force, because, pending: isPending(user), from_forge: isFromForge } as const;
  });
}

/** The next lookup would undo the change. */
async function refuseIfFromForge(services: Services, user: User, repositoryId: string): Promise<void> {
  if (!(await followsForge(services, user.id, repositoryId))) return;
  const message = `${user.login} signs in through this repository's forge, and has the access that it gives. Change it there.`;
  throw new Problem(409, "access_from_forge", message, { field: "login" });
}

export async function setCollaborator(services: Services, caller: Caller, input: CollaboratorRef & WithBody) {
  const { repository } = await authorizeRepository(services, caller, input, "manageCollaborators");
  const [{ login }, { permission, kind }] = await gatherFaults(
    () => parse(z.object({ login: loginSchema }), input),
    () => parse(collaboratorInput, input.body),
  );
  const user = await resolveGrantee(services.db, caller, login, kind);
  await refuseIfFromForge(services, user, repository.id);
  const ended = await changeAccess(services, caller.user.login, repository, user, permission);
  const in_force = await permissionOn(services, repository.id, user);
  return { login: user.login, kind: user.kind, permission, in_force, pending: isPending(user), ended };
}

export async function removeCollaborator(services: Services, caller: Caller, input: CollaboratorRef) {
  const { repository } = await authorizeRepository(services, caller, input, "manageCollaborators");
  const user = await findUser(services.db, input.login);
  if (user) await refuseIfFromForge(services, user, repository.id);
  return user && changeAccess(services, caller.user.login, repository, user, null);
}

/** What someone would hold with this entry, or with null without one, and whether reviews would then lose their payer. */
export async function previewCollaborator(
  services: Services,
  caller: Caller,
  input: CollaboratorRef & { permission: Permission | null },
) {
  const { repository } = await authorizeRepository(services, caller, input, "manageCollaborators");
  const user = await findUser(services.db, input.login);
  const held = user ? await permissionWith(services, repository.id, user, input.permission) : input.permission;
  const isPayer = repository.enabled && user?.id === repository.payerId;
  return { held, isCaller: user?.id === caller.user.id, losesPayer: isPayer && held !== "admin" };
}

import { z } from "zod";
import { isNamedAdmin } from "../../app/access/permissions.ts";
import type { Services } from "../../app/services.ts";
import { PERMISSIONS } from "../../domain/access.ts";
import { GRANTED } from "../../domain/access-grants.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import { timeView } from "./common.ts";

export const personView = z.object({
  id: z.uuid(),
  login: z.string(),
  name: z.string().nullable(),
  email: z.string().nullable(),
  is_admin: z.boolean().describe("It gives no rights while they are disabled"),
  admin_by_configuration: z.boolean().describe("ASSAY_ADMINS names them"),
  disabled: z.boolean(),
  issuer: z.string().nullable().describe("The provider or the GitHub to which the account is bound"),
  groups: z.array(z.string()),
  signed_in_at: timeView.nullable().describe("Their last sign-in"),
});

export const changedPersonView = personView.extend({
  lost_payer: z.array(z.string()).describe("The repositories that are set to use their key, and now cannot"),
});

export function showPerson(services: Services, user: User, issuer: string | null): z.infer<typeof personView> {
  const { id, login, name, email, groups } = user;
  const isNamed = isNamedAdmin(services, user);
  return {
    id,
    login,
    name,
    email,
    is_admin: user.isAdmin || isNamed,
    admin_by_configuration: isNamed,
    disabled: user.disabledAt !== null,
    issuer,
    groups,
    signed_in_at: user.signedInAt?.toISOString() ?? null,
  };
}

export const pendingView = z.boolean().describe("Nobody has signed in with this login yet, so it may be mistyped");
export const isPending = (user: User) => user.kind === "person" && user.signedInAt === null;

const entryView = z.object({
  login: z.string(),
  kind: z.enum(["person", "agent"]),
  permission: z.enum(PERMISSIONS),
  in_force: z.enum(PERMISSIONS).nullable().describe("What they can do, counting all that gives or limits access"),
  pending: pendingView,
});

export const collaboratorView = entryView.extend({
  because: z
    .enum(["disabled", "instance_admin", "grant", "creator"])
    .nullable()
    .describe("Why `in_force` differs from `permission`"),
  from_forge: z.boolean().describe("The entry is a copy of what the forge says"),
});

export const changedCollaboratorView = entryView.extend({
  ended: z
    .object({ shares: z.int(), approvals: z.int(), agents: z.array(z.string()) })
    .optional()
    .describe("What went with access that was lowered: shares, approvals of later fixes, and their agents' access"),
});

export const grantView = z.object({
  group: z.string().nullable().describe("Null for everyone who can sign in"),
  permission: z.enum(GRANTED),
  inherited: z.boolean().describe("It is the instance's, and the repository has none of its own for this group"),
});

import { and, eq } from "drizzle-orm";
import type { Permission } from "../../domain/access.ts";
import { fullName } from "../../domain/links.ts";
import type { Db } from "./database.ts";
import { recordEvent } from "./events.ts";
import { withSettingsLocked } from "./review-settings.ts";
import { collaborators, type Repository, repositories } from "./schema/repositories.ts";

/** `actor` is null when a GitHub App's installation brought it. */
export interface Adder {
  actor: string | null;
  adminId: string | null;
}

/** It inherits all of the instance's settings. Undefined when the name is taken. */
export function insertRepository(db: Db, values: typeof repositories.$inferInsert, { actor, adminId }: Adder) {
  return withSettingsLocked(db, async (tx, instance): Promise<Repository | undefined> => {
    const { enabled, settings, instancePays } = instance;
    const [repository] = await tx
      .insert(repositories)
      .values({
        ...values,
        enabled,
        settings,
        instancePays,
        payerId: enabled ? instance.payerId : null,
        ownSettings: {},
      })
      .onConflictDoNothing()
      .returning();
    if (!repository) return undefined;
    if (adminId) await saveCollaborator(tx, repository.id, adminId, "admin");
    const after = { forge: repository.forge, url: repository.url, enabled };
    await recordEvent(tx, { actor, action: "repository.added", target: fullName(repository), after });
    return repository;
  });
}

export async function saveCollaborator(
  db: Db,
  repositoryId: string,
  userId: string,
  permission: Permission,
  creatorPermission: Permission | null = null,
) {
  await db
    .insert(collaborators)
    .values({ repositoryId, userId, permission, creatorPermission })
    .onConflictDoUpdate({
      target: [collaborators.repositoryId, collaborators.userId],
      set: { permission, creatorPermission },
    });
}

export async function deleteCollaborator(db: Db, repositoryId: string, userId: string): Promise<void> {
  await db
    .delete(collaborators)
    .where(and(eq(collaborators.repositoryId, repositoryId), eq(collaborators.userId, userId)));
}

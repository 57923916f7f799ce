import { and, eq, isNull } from "drizzle-orm";
import type { Permission } from "../../domain/access.ts";
import type { Db } from "./database.ts";
import { only } from "./database.ts";
import { collaborators, instanceSettings, type Repository, repositories } from "./schema/repositories.ts";

export type ReviewSettings = Pick<Repository, "enabled" | "settings" | "payerId">;
export type InstanceSettings = ReviewSettings & { usdPerDay: number | null };

/** It takes the instance's defaults, if they are on. Undefined when the name is taken. */
export function insertRepository(db: Db, values: typeof repositories.$inferInsert, adminId: string | null) {
  return db.transaction(async (tx): Promise<Repository | undefined> => {
    const { enabled, settings, payerId } = await readInstanceSettings(tx);
    const [repository] = await tx
      .insert(repositories)
      .values({ ...values, ...(enabled && { enabled, settings, payerId }) })
      .onConflictDoNothing()
      .returning();
    if (repository && adminId) await saveCollaborator(tx, repository.id, adminId, "admin");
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

export async function writeSettings(db: Db, id: string, values: Partial<ReviewSettings>): Promise<Repository> {
  return only(await db.update(repositories).set(values).where(eq(repositories.id, id)).returning());
}

export function applySettingsWhereUnset(db: Db, { enabled, settings, payerId }: ReviewSettings): Promise<Repository[]> {
  return db.update(repositories).set({ enabled, settings, payerId }).where(isNull(repositories.settings)).returning();
}

export async function readInstanceSettings(db: Db): Promise<InstanceSettings> {
  const [row] = await db.select().from(instanceSettings);
  return row ?? { enabled: false, settings: null, payerId: null, usdPerDay: null };
}

export async function writeInstanceSettings(db: Db, values: Partial<InstanceSettings>): Promise<InstanceSettings> {
  return only(
    await db
      .insert(instanceSettings)
      .values(values)
      .onConflictDoUpdate({ target: instanceSettings.id, set: values })
      .returning(),
  );
}

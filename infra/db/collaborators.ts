import { and, eq } from "drizzle-orm";
import type { Permission } from "../../domain/access.ts";
import { fullName } from "../../domain/links.ts";
import type { Db } from "./database.ts";
import { recordEvent } from "./events.ts";
import type { User } from "./schema/accounts.ts";
import { collaborators, type Repository } from "./schema/repositories.ts";

interface Entry {
  repository: Repository;
  user: User;
  /** Null removes the entry. */
  permission: Permission | null;
  creatorPermission?: Permission | null;
}

const isEntry = (repositoryId: string, userId: string) =>
  and(eq(collaborators.repositoryId, repositoryId), eq(collaborators.userId, userId));

export async function findCollaborator(db: Db, repositoryId: string, userId: string) {
  const [entry] = await db.select().from(collaborators).where(isEntry(repositoryId, userId));
  return entry;
}

/** Stores someone's entry on a repository, and an event if their permission changed. Call it in a transaction. */
export async function setCollaborator(tx: Db, actor: string | null, entry: Entry): Promise<void> {
  const { repository, user, permission, creatorPermission = null } = entry;
  const had = (await findCollaborator(tx, repository.id, user.id))?.permission ?? null;
  if (permission)
    await tx
      .insert(collaborators)
      .values({ repositoryId: repository.id, userId: user.id, permission, creatorPermission })
      .onConflictDoUpdate({
        target: [collaborators.repositoryId, collaborators.userId],
        set: { permission, creatorPermission },
      });
  else await tx.delete(collaborators).where(isEntry(repository.id, user.id));
  if (had === permission) return;
  const [before, after] = [had, permission].map((held) => ({ login: user.login, permission: held }));
  await recordEvent(tx, { actor, action: "access.changed", target: fullName(repository), before, after });
}

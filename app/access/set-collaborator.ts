import type { Permission } from "../../domain/access.ts";
import { fullName } from "../../domain/links.ts";
import type { Db } from "../../infra/db/database.ts";
import { recordEvent } from "../../infra/db/events.ts";
import { findCollaborator } from "../../infra/db/lists/people.ts";
import { deleteCollaborator, saveCollaborator } from "../../infra/db/repository-setup.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";

interface Entry {
  repository: Repository;
  user: User;
  /** Null removes the entry. */
  permission: Permission | null;
  creatorPermission?: Permission | null;
}

/** Stores someone's entry on a repository, and an event if their permission changed. Call it in a transaction. */
export async function setCollaborator(tx: Db, actor: string | null, entry: Entry): Promise<void> {
  const { repository, user, permission, creatorPermission } = entry;
  const had = (await findCollaborator(tx, repository.id, user.id))?.permission ?? null;
  if (permission) await saveCollaborator(tx, repository.id, user.id, permission, creatorPermission);
  else await deleteCollaborator(tx, repository.id, user.id);
  if (had === permission) return;
  const [before, after] = [had, permission].map((held) => ({ login: user.login, permission: held }));
  await recordEvent(tx, { actor, action: "access.changed", target: fullName(repository), before, after });
}

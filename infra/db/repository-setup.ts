import { fullName } from "../../domain/links.ts";
import { setCollaborator } from "./collaborators.ts";
import type { Db } from "./database.ts";
import { recordEvent } from "./events.ts";
import { withSettingsLocked } from "./review-settings.ts";
import type { User } from "./schema/accounts.ts";
import { type Repository, repositories } from "./schema/repositories.ts";

/** `actor` is null when a GitHub App's installation brought it. */
export interface Adder {
  actor: string | null;
  admin: User | null;
}

/** It inherits all of the instance's settings. Undefined when the name is taken. */
export function insertRepository(db: Db, values: typeof repositories.$inferInsert, { actor, admin }: Adder) {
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
    const after = { forge: repository.forge, url: repository.url, enabled };
    await recordEvent(tx, { actor, action: "repository.added", target: fullName(repository), after });
    if (admin) await setCollaborator(tx, actor, { repository, user: admin, permission: "admin" });
    return repository;
  });
}

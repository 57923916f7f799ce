import { eq, sql } from "drizzle-orm";
import { type Secrets, secretPlaces } from "../secrets/secrets.ts";
import type { Db } from "./database.ts";
import { recordEvent } from "./events.ts";
import { modelKeys } from "./schema/accounts.ts";
import { companyKeys } from "./schema/company-keys.ts";
import { connections } from "./schema/connections.ts";
import { installation } from "./schema/credentials.ts";
import { repositories } from "./schema/repositories.ts";
import { listKeysByOwner, updateKey } from "./stored-keys.ts";

/** The other processes of Assay that are connected, each as "assay PID on HOST". */
export async function listOtherProcesses(db: Db): Promise<string[]> {
  const { rows } = await db.execute<{ name: string }>(sql`
    select distinct application_name as name from pg_stat_activity
    where datname = current_database() and application_name like 'assay % on %'
      and application_name <> current_setting('application_name')
    order by 1`);
  return rows.map(({ name }) => name);
}

/** Seals every stored secret under a new key, all or none. Returns how many there are. */
export function resealSecrets(db: Db, from: Secrets, to: Secrets): Promise<number> {
  return db.transaction(async (tx) => {
    await tx.execute(
      sql`lock table ${installation}, ${modelKeys}, ${companyKeys}, ${connections}, ${repositories} in exclusive mode`,
    );
    let count = 0;
    const moved = (sealed: string, place: string) => {
      count += 1;
      return to.seal(from.open(sealed, place), place);
    };
    for (const key of [...(await listKeysByOwner(tx)).values()].flat())
      await updateKey(tx, key, { sealedKey: moved(key.sealedKey, secretPlaces.modelKey(key.userId, key.provider)) });
    for (const { id, sealedUrl } of await tx.select().from(repositories)) {
      if (sealedUrl)
        await tx
          .update(repositories)
          .set({ sealedUrl: moved(sealedUrl, secretPlaces.repositoryUrl(id)) })
          .where(eq(repositories.id, id));
    }
    for (const { id, sealedCredentials, sealedWebhookSecret, sealedOauth } of await tx.select().from(connections)) {
      await tx
        .update(connections)
        .set({
          sealedCredentials: moved(sealedCredentials, secretPlaces.credentials(id)),
          sealedWebhookSecret: moved(sealedWebhookSecret, secretPlaces.webhookSecret(id)),
          sealedOauth: sealedOauth && moved(sealedOauth, secretPlaces.oauthClient(id)),
        })
        .where(eq(connections.id, id));
    }
    await tx.update(installation).set({ keyCheck: to.seal("assay", secretPlaces.keyCheck) });
    await recordEvent(tx, { actor: null, action: "master_key.rotated", target: "instance", after: { secrets: count } });
    return count;
  });
}

import { eq } from "drizzle-orm";
import { fullName } from "../../domain/links.ts";
import { localDate } from "../../domain/quota/days.ts";
import type { QuotaPolicy } from "../../domain/quota/policy.ts";
import { settingsSchema } from "../../domain/settings.ts";
import { only } from "../../infra/db/database.ts";
import { users } from "../../infra/db/schema/accounts.ts";
import { instanceSettings, type Repository, repositories } from "../../infra/db/schema/repositories.ts";
import type { Services } from "../services.ts";

export async function readInstancePolicy({ db }: Services): Promise<QuotaPolicy["instance"]> {
  const [row] = await db.select().from(instanceSettings);
  return { usdPerDay: row?.usdPerDay ?? null, timeZone: row?.settings?.time_zone ?? "UTC" };
}

export async function readPolicy(services: Services, repositoryId: string): Promise<QuotaPolicy> {
  const row = only(
    await services.db
      .select({ repository: repositories, payer: users.login })
      .from(repositories)
      .leftJoin(users, eq(users.id, repositories.payerId))
      .where(eq(repositories.id, repositoryId)),
  );
  return policyOf(services, row, await readInstancePolicy(services));
}

export function policyOf(
  services: Services,
  { repository, payer }: { repository: Repository; payer: string | null },
  instance: QuotaPolicy["instance"],
): QuotaPolicy {
  return {
    name: fullName(repository),
    payer,
    settings: repository.settings ?? settingsSchema.parse({}),
    instance,
    hourMs: services.config.durations.hourMs,
  };
}

/** Null stands for the instance. */
export async function readTimeZone(services: Services, repositoryId: string | null): Promise<string> {
  if (repositoryId === null) return (await readInstancePolicy(services)).timeZone;
  return (await readPolicy(services, repositoryId)).settings.time_zone;
}

/** Null stands for the instance. */
export async function readLocalDate(services: Services, repositoryId: string | null): Promise<string> {
  return localDate(Date.now(), await readTimeZone(services, repositoryId));
}

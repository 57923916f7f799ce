import { findConnection, openConnection, webhookSecretOf, webhookUrlOf } from "../../app/connections.ts";
import type { Services } from "../../app/services.ts";
import { catchUp } from "../../app/sync/catch-up.ts";
import { findHostedRepository, insertHostedRepository, syncInstallations } from "../../app/sync/installations.ts";
import { invalid, Problem } from "../../domain/errors.ts";
import { fullName } from "../../domain/links.ts";
import { saveCollaborator } from "../../infra/db/repository-setup.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import type { Caller } from "../access.ts";

/** Registers the webhook too. A GitHub App's repository may be there already, from its installation. */
export async function addHostedRepository(
  services: Services,
  caller: Caller,
  given: { connection: string; owner: string; name: string },
): Promise<Repository | undefined> {
  const { db } = services;
  const row = await findConnection(db, given.connection);
  if (!row) throw invalid("connection", "There is no such connection. GET /connections lists them.");
  const connection = openConnection(services, row);
  const hosted = await connection.findRepository(given);
  if (!hosted)
    throw invalid(
      "name",
      `${row.login} cannot see ${fullName(given)} on ${row.url}. Check the name, and give it access.`,
    );
  await connection.ensureWebhook(hosted, webhookUrlOf(services, row.id), webhookSecretOf(services, row));

  if (row.forge === "github") await syncInstallations(services, row);
  const repository =
    row.forge === "github"
      ? await findHostedRepository(db, row.id, hosted.forgeId)
      : await insertHostedRepository(db, row, hosted, caller.user.id);
  if (!repository || repository.removedAt) return undefined;
  await saveCollaborator(db, repository.id, caller.user.id, "admin");
  await catchUp(services, repository).catch((err) => services.log.warn({ err }, "A new repository could not be read"));
  return repository;
}

export function refuseIfHosted(repository: Repository): void {
  if (repository.forge === "git") return;
  throw new Problem(
    422,
    "hosted_repository",
    `This repository's pull requests are opened and edited at ${repository.url}.`,
  );
}

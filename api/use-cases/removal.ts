import { z } from "zod";
import { findConnection } from "../../app/connections.ts";
import * as removal from "../../app/removal/remove.ts";
import type { Services } from "../../app/services.ts";
import { fullName } from "../../domain/links.ts";
import { authorizeInstance, authorizeRepository, type Caller, notFound, type RepositoryRef } from "../access.ts";
import { parse, type WithBody } from "../input.ts";

export const removalInput = z.strictObject({
  confirm: z.string().optional().describe("If it is given, it must be the repository's full name"),
});

export async function removeRepository(services: Services, caller: Caller, input: RepositoryRef & WithBody) {
  const { repository } = await authorizeRepository(services, caller, input, "removeRepository");
  const name = fullName(repository);
  const isName = (typed: string) => typed.trim().toLowerCase() === name.toLowerCase();
  const confirm = z.string().refine(isName, `must be ${name}. Nothing was removed`).optional();
  parse(removalInput.extend({ confirm }), input.body ?? {});
  await removal.removeRepository(services, repository, caller.user.login);
}

/** Refuses as the removal would. Otherwise says what would go. */
export async function previewConnectionRemoval(services: Services, caller: Caller, { id }: { id: string }) {
  authorizeInstance(services, caller, "manageConnections");
  const connection = await findConnection(services.db, id);
  if (!connection) throw notFound("connection");
  const hidden = (await removal.checkUnused(services.db, id)).map(fullName);
  return { url: connection.url, login: connection.login, signsIn: connection.sealedOauth !== null, hidden };
}

export async function removeConnection(services: Services, caller: Caller, { id }: { id: string }) {
  authorizeInstance(services, caller, "manageConnections");
  const isRemoved =
    (await findConnection(services.db, id)) && (await removal.removeConnection(services, id, caller.user.login));
  if (!isRemoved) throw notFound("connection");
}

import { z } from "zod";
import { afterChange, changePerson, listUnpaidRepositories, unlinkAccount } from "../../app/access/change-person.ts";
import type { Services } from "../../app/services.ts";
import { findIssuer, pageOfPeople } from "../../infra/db/lists/people.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import { findUser } from "../../infra/db/users.ts";
import { authorizeInstance, type Caller, notFound } from "../access.ts";
import { namedPage, parse, type WithBody, type WithQuery } from "../input.ts";
import { showPage } from "../views/common.ts";
import { showPerson } from "../views/people.ts";

export const peopleQuery = namedPage.extend({
  q: z.string().trim().max(254).optional().describe("A part of a login, a name or an email address"),
});

export const personInput = z.strictObject({ is_admin: z.boolean().optional(), disabled: z.boolean().optional() });

type PersonRef = { login: string };

async function authorizePerson(services: Services, caller: Caller, { login }: PersonRef): Promise<User> {
  authorizeInstance(services, caller, "managePeople");
  const user = await findUser(services.db, login);
  if (user?.kind !== "person") throw notFound("user", "person");
  return user;
}

async function showChanged(services: Services, user: User) {
  const person = showPerson(services, user, await findIssuer(services.db, user.id));
  return { ...person, lost_payer: await listUnpaidRepositories(services, user) };
}

export async function listPeople(services: Services, caller: Caller, { query }: WithQuery) {
  authorizeInstance(services, caller, "readPeople");
  const page = await pageOfPeople(services.db, parse(peopleQuery, query));
  return showPage(page, ({ user, issuer }) => showPerson(services, user, issuer));
}

/** Answers and refuses as `updatePerson` would, and changes nothing. */
export async function previewPerson(services: Services, caller: Caller, input: PersonRef & WithBody) {
  const user = await authorizePerson(services, caller, input);
  return showChanged(services, await afterChange(services, user, parse(personInput, input.body)));
}

export async function updatePerson(services: Services, caller: Caller, input: PersonRef & WithBody) {
  const user = await authorizePerson(services, caller, input);
  return showChanged(
    services,
    await changePerson(services, caller.user.login, user.id, parse(personInput, input.body)),
  );
}

export async function unlinkPerson(services: Services, caller: Caller, input: PersonRef): Promise<void> {
  await unlinkAccount(services, caller.user.login, (await authorizePerson(services, caller, input)).id);
}

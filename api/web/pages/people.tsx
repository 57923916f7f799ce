import type { z } from "zod";
import { canBeClaimed } from "../../../domain/identity.ts";
import { authorizeInstance } from "../../access.ts";
import { listInstanceGrants, setInstanceGrant } from "../../use-cases/access-grants.ts";
import { listPeople, previewPerson, unlinkPerson, updatePerson } from "../../use-cases/people.ts";
import type { personView } from "../../views/people.ts";
import { confirmFirst } from "../forms/confirm.tsx";
import { done, type Fields, goTo, type Page, type PageRequest, type View } from "../page.ts";
import { AccessGrants, grantIn, grantSaved, PERMISSION_LABELS } from "../parts/access-grants.tsx";
import { Badge, Card, Entry, Heading, Rows, Time } from "../parts/basics.tsx";
import { Button } from "../parts/form.tsx";
import { refOf, settingsPath, withQuery } from "../paths.ts";

const PAGE_SIZE = 50;
const GROUPS_SHOWN = 10;

function Person({ person }: { person: z.infer<typeof personView> }) {
  const { login, name, email, is_admin, admin_by_configuration, disabled, issuer, groups, signed_in_at } = person;
  const about = { login };
  const facts = [name, email !== login && email, admin_by_configuration && "Named in ASSAY_ADMINS"].filter(Boolean);
  return (
    <>
      <Entry title={login}>
        {facts.map((fact) => `${fact} · `)}
        {signed_in_at ? (
          <>
            Signed in <Time at={signed_in_at} />
          </>
        ) : (
          "Has never signed in"
        )}
        {issuer && ` · Linked to ${new URL(issuer).host}`}
        {groups.length > 0 && ` · Groups: ${groups.slice(0, GROUPS_SHOWN).join(", ")}`}
        {groups.length > GROUPS_SHOWN && ` and ${groups.length - GROUPS_SHOWN} more`}
      </Entry>
      {disabled && <Badge state="warning">disabled</Badge>}
      {is_admin && <Badge state="admin" />}
      <div class="actions">
        {!is_admin && !disabled && <Button name="promote" about={about} label="Make admin" />}
        {is_admin && !admin_by_configuration && <Button name="demote" about={about} label="Remove as admin" />}
        {issuer && <Button name="unlink" about={about} label="Unlink" />}
        {disabled && <Button name="enable" about={about} label="Enable" />}
        {!disabled && <Button name="disable" about={about} label="Disable" look="danger" />}
      </div>
    </>
  );
}

async function view({ services, caller, query: { q, cursor } }: PageRequest): Promise<View> {
  const people = await listPeople(services, caller, { query: { q, cursor, limit: PAGE_SIZE } });
  const grants = await listInstanceGrants(services, caller);
  const body = (
    <div class="stack">
      <Heading title="People" under="Everyone who has signed in, or has been given access or a link." />
      <AccessGrants title="Access to every repository" grants={grants.items} options={PERMISSION_LABELS}>
        This holds for the repositories that are here and those that are added later. A repository can set its own
        instead, under its People.
      </AccessGrants>
      <Card title="Accounts" id="accounts">
        <form method="get" class="actions" id="find-person">
          <div class="field">
            <input
              type="text"
              name="q"
              value={q}
              aria-label="Login, name or email"
              placeholder="Login, name or email"
              maxLength={254}
            />
          </div>
          <button type="submit">Find</button>
        </form>
        <Rows items={people.items} empty="Nobody matches that.">
          {(person) => <Person person={person} />}
        </Rows>
        {people.next && <a href={withQuery("/people", { q, cursor: people.next })}>More people</a>}
      </Card>
    </div>
  );
  return { title: "People", body };
}

function LostPayer({ repositories }: { repositories: string[] }) {
  if (repositories.length === 0) return <p>No repository loses its payer.</p>;
  return (
    <>
      <p>These repositories use their model key. Reviews there stop until an admin chooses another payer:</p>
      <ul>
        {repositories.map((name) => (
          <li>
            <a href={settingsPath(refOf(name))}>{name}</a>
          </li>
        ))}
      </ul>
    </>
  );
}

const CHANGES = {
  promote: {
    body: { is_admin: true },
    question: (who: string) => `Make ${who} an admin?`,
    consequences: "They get full control of every repository, of the company's key, and of people.",
    result: "is an admin",
  },
  demote: {
    body: { is_admin: false },
    question: (who: string) => `Remove ${who} as an admin?`,
    consequences: "The access that was given on each repository stays. Only another admin can undo this.",
    result: "is no longer an admin",
  },
  disable: {
    body: { disabled: true },
    question: (who: string) => `Disable ${who}?`,
    consequences:
      "The account's sessions, sign-in links, tokens, agents' tokens and approvals of later fixes end now, and it cannot sign in. Its access and model keys are kept, unused, in case it is enabled again.",
    result: "is disabled",
  },
};

function changing({ body, question, consequences, result }: (typeof CHANGES)[keyof typeof CHANGES]) {
  return async (request: PageRequest, { login = "" }: Fields) => {
    const { services, caller } = request;
    const after = await previewPerson(services, caller, { login, body });
    const isCaller = after.id === caller.user.id;
    const isPromotion = after.is_admin && !after.disabled;
    confirmFirst(request, {
      title: question(isCaller ? "yourself" : after.login),
      consequences: (
        <>
          <p>{consequences}</p>
          {isPromotion && !after.signed_in_at && <p>Nobody has signed in with this login yet. Check its spelling.</p>}
          {!isPromotion && <LostPayer repositories={after.lost_payer} />}
        </>
      ),
    });
    const { lost_payer } = await updatePerson(services, caller, { login, body });
    const unpaid = lost_payer.length > 0 ? ` These need another payer: ${lost_payer.join(", ")}.` : "";
    const notice = `${after.login} ${result}.${unpaid}`;
    return isCaller ? goTo("/", notice) : done(notice);
  };
}

async function grant({ services, caller }: PageRequest, fields: Fields) {
  authorizeInstance(services, caller, "managePeople");
  const body = grantIn(fields);
  await setInstanceGrant(services, caller, { body });
  return done(grantSaved(body));
}

export const peoplePage: Page = {
  path: "/people",
  view,
  actions: {
    promote: changing(CHANGES.promote),
    demote: changing(CHANGES.demote),
    disable: changing(CHANGES.disable),
    async enable({ services, caller }, { login = "" }) {
      const person = await updatePerson(services, caller, { login, body: { disabled: false } });
      return done(`${person.login} can sign in again.`);
    },
    async unlink(request, { login = "" }) {
      const { services, caller } = request;
      const person = await previewPerson(services, caller, { login, body: {} });
      confirmFirst(request, {
        title: `Unlink ${person.login} from their provider?`,
        consequences: canBeClaimed(person.login)
          ? "The account's sessions and tokens end. Whoever next signs in with its login, as a verified address or a name on GitHub, gets the account with its access and keys."
          : "The account's sessions and tokens end. No sign-in through a provider gets it again, so its holder's next one gives them another account.",
      });
      await unlinkPerson(services, caller, { login });
      return done(`${person.login} is unlinked.`);
    },
    grant,
    ungrant: grant,
  },
};

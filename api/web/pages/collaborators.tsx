import type { RevokedWithAccess } from "../../../app/access/change-access.ts";
import { pluralize } from "../../../domain/wording.ts";
import { getRepository, listCollaborators, removeCollaborator, setCollaborator } from "../../use-cases/repositories.ts";
import { type Page, type PageRequest, showOnce, type View } from "../page.ts";
import { Badge, Card, Entry, Heading, Rows } from "../parts/basics.tsx";
import { Button, Field, Form, Submit } from "../parts/form.tsx";
import { withQuery } from "../paths.ts";

const PERMISSIONS = {
  read: "Read: sees reviews",
  write: "Write: asks, fixes and dismisses",
  admin: "Admin: also settings and people",
};

async function view({ services, caller, ref, query }: PageRequest): Promise<View> {
  const repository = await getRepository(services, caller, ref);
  const people = await listCollaborators(services, caller, { ...ref, query });
  const isAdmin = repository.permission === "admin";
  const body = (
    <div class="narrow stack">
      <Heading title="People" under="Instance admins have access as well." />
      <Card title="Collaborators">
        <Rows items={people.items} empty="Nobody has been added. An admin adds people by their login.">
          {({ login, kind, permission }) => (
            <>
              <Entry title={login}>{kind}</Entry>
              <Badge state={permission} />
              {isAdmin && <Button name="remove" about={{ login }} label="Remove" look="danger" />}
            </>
          )}
        </Rows>
        {isAdmin && (
          <p class="hint">
            Removing someone also ends the shares that they hold or gave here, their approvals of later fixes, and their
            agents' access.
          </p>
        )}
        {people.next && <a href={withQuery("", { cursor: people.next })}>More people</a>}
      </Card>
      {isAdmin && (
        <Card title="Add someone, or change their access">
          <Form name="add">
            <div class="grid">
              <Field name="login" label="Login" required />
              <Field name="kind" label="Kind" options={{ person: "Person", agent: "Agent" }} />
              <Field name="permission" label="Access" options={PERMISSIONS} />
            </div>
            <Submit>Give access</Submit>
          </Form>
        </Card>
      )}
    </div>
  );
  return { title: "People", body, repository, tab: "People" };
}

function showEndedAccess(login: string, ended: RevokedWithAccess | undefined) {
  if (!ended) return undefined;
  const parts = [
    ended.shares > 0 && pluralize(ended.shares, "share"),
    ended.approvals > 0 && `${pluralize(ended.approvals, "approval")} of later fixes`,
    ...ended.agents.map((agent) => `the access that their agent ${agent} had`),
  ].filter(Boolean);
  return showOnce(`Ended with ${login}'s access: ${parts.join("; ")}.`);
}

export const collaboratorsPage: Page = {
  path: "/:owner/:repo/settings/collaborators",
  view,
  actions: {
    async add({ services, caller, ref }, { login = "", permission, kind }) {
      const changed = await setCollaborator(services, caller, {
        ...ref,
        login: login.trim(),
        body: { permission, kind },
      });
      return showEndedAccess(changed.login, changed.ended);
    },
    remove: async ({ services, caller, ref }, { login = "" }) =>
      showEndedAccess(login, await removeCollaborator(services, caller, { ...ref, login })),
  },
};

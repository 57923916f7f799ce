import { getRepository, listCollaborators, removeCollaborator, setCollaborator } from "../../use-cases/repositories.ts";
import type { Page, View, Visit } from "../page.ts";
import { Badge, Card, Entry, Heading, Rows } from "../parts/basics.tsx";
import { Button, Field, Form, Submit } from "../parts/form.tsx";
import { RepositoryBar } from "../parts/repository-frame.tsx";
import { withQuery } from "../paths.ts";

const PERMISSIONS = {
  read: "Read: sees reviews",
  write: "Write: asks, fixes and dismisses",
  admin: "Admin: also settings and people",
};

async function view({ services, caller, ref, query }: Visit): Promise<View> {
  const repository = await getRepository(services, caller, ref);
  const people = await listCollaborators(services, caller, { ...ref, query });
  const isAdmin = repository.permission === "admin";
  const body = (
    <>
      <RepositoryBar repository={repository} current="People" />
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
          {people.next && <a href={withQuery("", { cursor: people.next })}>More people</a>}
        </Card>
        {isAdmin && (
          <Card title="Add someone, or change their access">
            <Form name="add">
              <div class="grid">
                <Field name="login" label="Login" required />
                <Field name="permission" label="Access" options={PERMISSIONS} />
              </div>
              <Submit>Give access</Submit>
            </Form>
          </Card>
        )}
      </div>
    </>
  );
  return { title: "People", body };
}

export const collaboratorsPage: Page = {
  path: "/:owner/:repo/settings/collaborators",
  view,
  actions: {
    add: ({ services, caller, ref }, { login = "", permission }) =>
      setCollaborator(services, caller, { ...ref, login: login.trim(), body: { permission } }),
    remove: ({ services, caller, ref }, { login = "" }) => removeCollaborator(services, caller, { ...ref, login }),
  },
};

import { listModelKeys } from "../../use-cases/account.ts";
import { listConnections } from "../../use-cases/connections.ts";
import { addRepository, listRepositories } from "../../use-cases/repositories.ts";
import type { Page, PageRequest, View } from "../page.ts";
import { Badge, Card, Entry, Heading, Rows } from "../parts/basics.tsx";
import { Connections, connectionActions } from "../parts/connections.tsx";
import { Field, FoldedForm, RefusedForm, Submit } from "../parts/form.tsx";
import { keyActions, ModelKeys } from "../parts/model-keys.tsx";
import { ENVIRONMENT_FIELD } from "../parts/settings-fields.tsx";
import { refOf, repositoryPath, settingsPath } from "../paths.ts";

const done = (isDone: boolean) => <Badge state={isDone ? "done" : "to_do"} />;

function Names() {
  return (
    <div class="grid">
      <Field name="owner" label="Owner" required />
      <Field name="name" label="Name" required />
    </div>
  );
}

async function view({ services, caller }: PageRequest): Promise<View> {
  const [connections, keys, repositories] = await Promise.all([
    listConnections(services, caller),
    listModelKeys(services, caller),
    listRepositories(services, caller, { query: {} }),
  ]);
  const hosts = Object.fromEntries(connections.items.map(({ id, url }) => [id, url]));
  const body = (
    <div class="narrow stack">
      <Heading title="Set up Assay" under="Three steps, and your next pull request gets a review." />
      <Card title="1. Add a repository" aside={done(repositories.items.length > 0)}>
        <p class="muted">Connect your forge, and reviews are posted on its pull requests.</p>
        <Connections connections={connections.items} />
        {connections.items.length > 0 && (
          <FoldedForm name="addHosted" label="Add a repository from a forge">
            <Field name="connection" label="Forge" options={hosts} />
            <Names />
            <Submit>Add from the forge</Submit>
          </FoldedForm>
        )}
        <p class="muted">Or use any git remote or local folder, and read its reviews here.</p>
        <FoldedForm name="addGit" label="Add a git repository">
          <Field name="url" label="Address or path" hint="Assay's machine must be able to fetch from it." required />
          <Names />
          <Submit>Add repository</Submit>
        </FoldedForm>
      </Card>
      <Card title="2. Save a model key" aside={done(keys.length > 0)}>
        <ModelKeys stored={keys} />
      </Card>
      <Card title="3. Turn reviews on" aside={done(repositories.items.some(({ enabled }) => enabled))}>
        <form method="get" action="/settings">
          {/* It stays ticked when another form on the page is refused. */}
          <RefusedForm.Provider value={undefined}>
            <Field name="environment" value="on" {...ENVIRONMENT_FIELD} />
          </RefusedForm.Provider>
          <Rows items={repositories.items} empty="Your repositories appear here once you have added one.">
            {({ full_name, enabled, url }) => (
              <>
                <Entry title={full_name} href={repositoryPath(refOf(full_name))}>
                  {url}
                </Entry>
                {enabled ? (
                  <Badge state="on" />
                ) : (
                  <button type="submit" formaction={settingsPath(refOf(full_name))}>
                    Turn reviews on
                  </button>
                )}
              </>
            )}
          </Rows>
          {repositories.items.length > 1 && <Submit look="">Turn them all on at once</Submit>}
        </form>
      </Card>
    </div>
  );
  return { title: "Set up", body };
}

export const setupPage: Page = {
  path: "/setup",
  view,
  actions: {
    ...keyActions,
    ...connectionActions,
    addHosted: ({ services, caller }, body) => addRepository(services, caller, { body }),
    addGit: ({ services, caller }, fields) => addRepository(services, caller, { body: { ...fields, forge: "git" } }),
  },
};

import { listModelKeys } from "../../use-cases/account.ts";
import { listCompanyKeys } from "../../use-cases/company-keys.ts";
import { listConnections } from "../../use-cases/connections.ts";
import { addRepository } from "../../use-cases/repositories.ts";
import { listRepositoryStates, summarizeRepositories } from "../../use-cases/settings-overview.ts";
import { rewordForPage } from "../forms/faults.tsx";
import type { Page, PageRequest, View } from "../page.ts";
import { AddMany, addMany } from "../parts/add-many.tsx";
import { Badge, Card, Entry, Heading, Rows, whole } from "../parts/basics.tsx";
import { Connections, connectionActions } from "../parts/connections.tsx";
import { Field, FoldedForm, Submit } from "../parts/form.tsx";
import { keyActions, ModelKeys } from "../parts/model-keys.tsx";
import { ENVIRONMENT_FIELD } from "../parts/settings-fields.tsx";
import { ReviewsBadge } from "../parts/settings-status.tsx";
import { refOf, repositoryPath, settingsPath, withQuery } from "../paths.ts";

const done = (isDone: boolean) => <Badge state={isDone ? "done" : "to_do"} />;

function Names() {
  return (
    <div class="grid">
      <Field name="owner" label="Owner" required />
      <Field name="name" label="Name" required />
    </div>
  );
}

async function view({ services, caller, query }: PageRequest): Promise<View> {
  const [connections, keys, companyKeys, repositories, { total, off }] = await Promise.all([
    listConnections(services, caller),
    listModelKeys(services, caller),
    listCompanyKeys(services, caller),
    listRepositoryStates(services, caller, { query: { cursor: query.cursor } }),
    summarizeRepositories(services, caller),
  ]);
  const hosts = Object.fromEntries(connections.items.map(({ id, url }) => [id, url]));
  const body = (
    <div class="narrow stack">
      <Heading title="Set up Assay" under="Three steps, and your next pull request gets a review." />
      <Card title="1. Add a repository" aside={done(total > 0)}>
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
          <Field
            name="url"
            kind="address"
            label="Address or path"
            hint="Assay's machine must be able to fetch from it."
            required
          />
          <Names />
          <Submit>Add repository</Submit>
        </FoldedForm>
        <AddMany hosts={hosts} />
      </Card>
      <Card title="2. Save a model key" aside={done(keys.length + companyKeys.items.length > 0)}>
        <p class="muted">
          This key is your own. For one bill over all repositories, use{" "}
          <a href="/settings#company-key">the company's key</a>
          {companyKeys.items.length > 0 && ", which is saved"}.
        </p>
        <ModelKeys stored={keys} />
      </Card>
      <Card title="3. Turn reviews on" id="repositories" aside={done(off.length < total)}>
        <form method="get" action="/settings">
          <Field name="environment" value="on" {...ENVIRONMENT_FIELD} />
          {total > 1 && (
            <div class="actions spread">
              <p class="muted">
                Reviews are on in {whole(total - off.length)} of {whole(total)} repositories.
              </p>
              {off.length > 0 && (
                <button type="submit" name="all" value="on">
                  Turn them all on at once
                </button>
              )}
            </div>
          )}
          <Rows items={repositories.items} empty="Your repositories appear here once you have added one.">
            {({ full_name, enabled, url, warning }) => (
              <>
                <Entry title={full_name} href={repositoryPath(refOf(full_name))}>
                  {url}
                  {warning && <p class="notice warn">{rewordForPage(warning)}</p>}
                </Entry>
                {enabled ? (
                  <ReviewsBadge enabled warning={warning} />
                ) : (
                  <button type="submit" formaction={settingsPath(refOf(full_name))}>
                    Turn reviews on
                  </button>
                )}
              </>
            )}
          </Rows>
        </form>
        <div class="actions">
          {query.cursor && <a href="/setup#repositories">First repositories</a>}
          {repositories.next && (
            <a href={`${withQuery("/setup", { cursor: repositories.next })}#repositories`}>More repositories</a>
          )}
        </div>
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
    addMany,
    addHosted: ({ services, caller }, body) => addRepository(services, caller, { body }),
    addGit: ({ services, caller }, fields) => addRepository(services, caller, { body: { ...fields, forge: "git" } }),
  },
};

import type { z } from "zod";
import { FORGES } from "../../../infra/forges/registry.ts";
import { addConnection, replaceCredentials } from "../../use-cases/connections.ts";
import { beginAppSetup } from "../../use-cases/github-app.ts";
import { previewConnectionRemoval, removeConnection } from "../../use-cases/removal.ts";
import type { connectionView } from "../../views/connections.ts";
import { confirmFirst } from "../forms/confirm.tsx";
import { done, type Page, showOnce, withoutEmptyFields } from "../page.ts";
import { Entry, Rows, Time } from "./basics.tsx";
import { Button, Field, FoldedForm, Submit } from "./form.tsx";

/** GitHub is connected as an App, with a form of its own. Every other forge takes an access token. */
const TOKEN_FORGES = Object.entries(FORGES).filter(([forge]) => forge !== "github");

function Credentials({ forge }: { forge: string }) {
  if (forge !== "github")
    return (
      <Field name="token" label="Access token" kind="secret" hint="Of the account that will post reviews." required />
    );
  return (
    <>
      <Field name="app_id" label="App ID" required />
      <Field name="private_key" label="Private key" kind="secret-area" required />
    </>
  );
}

export function Connections({ connections }: { connections: z.infer<typeof connectionView>[] }) {
  return (
    <>
      <Rows items={connections}>
        {({ id, forge, url, login, webhook_url, last_delivery_at }) => (
          <>
            <Entry title={url}>
              As {login} · <code>{webhook_url}</code> ·{" "}
              {last_delivery_at ? (
                <>
                  last webhook <Time at={last_delivery_at} />
                </>
              ) : (
                "no webhook yet"
              )}
            </Entry>
            <FoldedForm name="credentials" about={{ id }} label="Replace credentials">
              <Credentials forge={forge} />
              <Submit>Replace</Submit>
            </FoldedForm>
            <Button name="removeConnection" about={{ id }} label="Remove" />
          </>
        )}
      </Rows>
      <div class="actions">
        <FoldedForm name="createApp" label="Connect GitHub">
          <p>
            The App can be installed only on the account that owns it. For a company's repositories, name its
            organization here.
          </p>
          <Field
            name="organization"
            label="Organization"
            hint="You must be an owner of it, or a manager of its Apps. Leave it empty only for your personal repositories."
          />
          <Field name="url" label="GitHub's address" value="https://github.com" required />
          <Field name="name" label="The App's name" value="Assay" required />
          <Submit>Create a GitHub App</Submit>
        </FoldedForm>
        {TOKEN_FORGES.map(([forge, { title, defaultUrl }]) => (
          <FoldedForm name="connect" about={{ forge }} label={`Connect ${title}`}>
            <Field name="url" label={`${title}'s address`} value={defaultUrl} required />
            <Credentials forge={forge} />
            <Submit>Connect</Submit>
          </FoldedForm>
        ))}
      </div>
    </>
  );
}

export const connectionActions: Page["actions"] = {
  connect: ({ services, caller }, body) => addConnection(services, caller, { body }),
  credentials: ({ services, caller }, { id = "", ...body }) => replaceCredentials(services, caller, { id, body }),
  async removeConnection(request, { id = "" }) {
    const { services, caller } = request;
    const { url, login, signsIn, hidden } = await previewConnectionRemoval(services, caller, { id });
    const consequences = (
      <>
        <p>Assay forgets its credentials. They stay valid on the forge until you revoke them there.</p>
        {signsIn && <p>Nobody can sign in through it any more.</p>}
        {hidden.length > 0 && (
          <p>
            What Assay still holds of the repositories that the App has left is deleted for good: {hidden.join(", ")}.
          </p>
        )}
      </>
    );
    confirmFirst(request, {
      title: `Remove the connection to ${url} as ${login}?`,
      consequences,
      confirm: "Remove it",
    });
    await removeConnection(services, caller, { id });
    return done("The connection is removed.");
  },
  async createApp({ services, caller }, fields) {
    const { action, manifest } = await beginAppSetup(services, caller, { body: withoutEmptyFields(fields) });
    return showOnce(
      <form method="post" action={action}>
        <input type="hidden" name="manifest" value={manifest} />
        {!fields.organization?.trim() && (
          <p class="notice warn">
            You named no organization, so this App will be your own, and cannot be installed on any organization's
            repositories. For those, start again under Connect GitHub.
          </p>
        )}
        <p>GitHub will ask you to confirm the App, and then to choose its repositories.</p>
        <Submit>Continue to GitHub</Submit>
      </form>,
      action,
    );
  },
};

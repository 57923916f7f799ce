import { PROVIDER_NAMES } from "../../../domain/providers.ts";
import { deleteModelKey, type listModelKeys, saveModelKey } from "../../use-cases/account.ts";
import { rewordForPage } from "../forms/faults.tsx";
import type { Fields, Page } from "../page.ts";
import { Entry, Rows } from "./basics.tsx";
import { Button, Field, Form, Submit } from "./form.tsx";

type KeysProps = { stored: Awaited<ReturnType<typeof listModelKeys>>; isCompany?: boolean };

export function ModelKeys({ stored, isCompany }: KeysProps) {
  return (
    <>
      <Rows items={stored}>
        {({ provider, workspaceId, warning }) => (
          <>
            <Entry title={PROVIDER_NAMES[provider]}>
              Saved{workspaceId && ` for the workspace ${workspaceId}`}. It is never shown again.
              {warning && (
                <p class="notice warn" role="alert">
                  {rewordForPage(warning)}
                </p>
              )}
            </Entry>
            <Button name="removeKey" about={{ provider }} label="Remove" look="danger" />
          </>
        )}
      </Rows>
      <Form name="saveKey">
        <div class="grid">
          <Field name="provider" label="Provider" options={PROVIDER_NAMES} />
          <Field name="key" label="API key" kind="secret" required />
        </div>
        <Field
          name="workspace_id"
          label="Workspace ID"
          hint="Only for an Anthropic key that serves several workspaces."
        />
        {!isCompany && (
          <Field
            name="accept_terms"
            kind="checkbox"
            label="Where I turn reviews on, they use this key and I pay for them"
            required
          />
        )}
        {stored.length > 0 && (
          <Field
            name="replace"
            kind="checkbox"
            label={`Replace ${isCompany ? "the" : "my"} saved key for this provider`}
          />
        )}
        <Submit>Save key</Submit>
      </Form>
    </>
  );
}

export function keyIn({ provider = "", key, workspace_id, replace, accept_terms }: Fields) {
  const flags = { replace: Boolean(replace), accept_terms: Boolean(accept_terms) };
  return { provider, body: { key, workspace_id: workspace_id?.trim() || null, ...flags } };
}

export const keyActions: Page["actions"] = {
  saveKey: ({ services, caller }, fields) => saveModelKey(services, caller, keyIn(fields)),
  removeKey: ({ services, caller }, { provider = "" }) => deleteModelKey(services, caller, { provider }),
};

import { PROVIDER_NAMES, type Provider } from "../../../domain/providers.ts";
import { deleteModelKey, saveModelKey } from "../../use-cases/account.ts";
import type { Page } from "../page.ts";
import { Entry, Rows } from "./basics.tsx";
import { Button, Field, Form, Submit } from "./form.tsx";

export function ModelKeys({ stored }: { stored: Provider[] }) {
  return (
    <>
      <Rows items={stored}>
        {(provider) => (
          <>
            <Entry title={PROVIDER_NAMES[provider]}>Saved. It is never shown again.</Entry>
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
          name="accept_terms"
          kind="checkbox"
          label="Where I turn reviews on, they use this key and I pay for them"
          required
        />
        <Submit>Save key</Submit>
      </Form>
    </>
  );
}

export const keyActions: Page["actions"] = {
  saveKey: ({ services, caller }, { provider = "", key, accept_terms }) =>
    saveModelKey(services, caller, { provider, body: { key, accept_terms: Boolean(accept_terms) } }),
  removeKey: ({ services, caller }, { provider = "" }) => deleteModelKey(services, caller, { provider }),
};

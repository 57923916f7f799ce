import { isInstanceAdmin } from "../../../app/access/permissions.ts";
import { authorizeRepository } from "../../access.ts";
import { removeRepository } from "../../use-cases/removal.ts";
import { changeAddress } from "../../use-cases/repository-address.ts";
import { showRepository } from "../../views/repositories.ts";
import { done, goTo, type Page, type PageRequest, type View } from "../page.ts";
import { Card, Heading } from "../parts/basics.tsx";
import { Field, FoldedForm, Form, Submit } from "../parts/form.tsx";

async function view({ services, caller, ref }: PageRequest): Promise<View> {
  const repository = showRepository(await authorizeRepository(services, caller, ref, "removeRepository"));
  const { full_name, forge, url } = repository;
  const body = (
    <div class="narrow stack">
      <Heading title="Manage" />
      {forge === "git" && (
        <Card title="Address" id="address">
          <p>
            Assay fetches from <code>{url}</code>.
          </p>
          {isInstanceAdmin(services, caller.user) ? (
            <Form name="address">
              <Field
                name="url"
                kind="address"
                label="New address or path"
                hint="With any user name and password, which are stored sealed. An open pull request whose branches are not there is closed."
                required
              />
              <Submit look="">Change the address</Submit>
            </Form>
          ) : (
            <p class="muted">An instance admin can change it.</p>
          )}
        </Card>
      )}
      <Card title="Remove this repository" id="removal">
        <p>
          This cancels all work on it, and deletes its reviews, findings, patches, transcripts and settings, and Assay's
          copies of its code. <strong>It cannot be undone.</strong> What it spent stays in the totals.
        </p>
        <p class="muted">
          {forge === "git"
            ? "The remote is not touched, but the pull requests that were opened here are deleted."
            : "Nothing changes on the forge. If Assay's check is required there, lift that first, or nothing can be merged."}
        </p>
        <FoldedForm name="remove" label="Remove…">
          <Field name="confirm" label={`Type ${full_name} to confirm`} required />
          <Submit look="danger">Remove for good</Submit>
        </FoldedForm>
      </Card>
    </div>
  );
  return { title: `Manage ${full_name}`, body, repository, tab: "Manage" };
}

export const manageRepositoryPage: Page = {
  path: "/:owner/:repo/settings/manage",
  view,
  actions: {
    async address({ services, caller, ref }, { url }) {
      await changeAddress(services, caller, { ...ref, body: { url } });
      return done("The address is changed.");
    },
    async remove({ services, caller, ref }, { confirm = "" }) {
      await removeRepository(services, caller, { ...ref, body: { confirm } });
      return goTo("/", `${ref.owner}/${ref.repo} is removed.`);
    },
  },
};

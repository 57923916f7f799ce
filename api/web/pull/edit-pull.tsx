import type { z } from "zod";
import { changePull } from "../../use-cases/pulls.ts";
import type { pullView } from "../../views/pulls.ts";
import type { Fields, PageRequest } from "../page.ts";
import { Button, Field, FoldedForm, Submit } from "../parts/form.tsx";

/** What can be done to a plain git pull request. A forge's is edited there. */
export function EditPull({ pull }: { pull: z.infer<typeof pullView> }) {
  const { title, body, base, draft } = pull;
  if (pull.merged) return null;
  if (pull.state === "closed") return <Button name="state" about={{ state: "open" }} label="Reopen pull request" />;
  return (
    <>
      <FoldedForm name="edit" label="Edit" seen={{ was_title: title, was_body: body, was_base: base.ref }}>
        <Field name="title" label="Title" value={title} required />
        <Field name="body" label="Description" kind="area" value={body} />
        <Field name="base" label="Into" value={base.ref} hint="Another base needs a new review." required />
        <Submit>Save</Submit>
      </FoldedForm>
      <Button name="draft" about={{ draft: String(!draft) }} label={draft ? "Mark as ready" : "Convert to draft"} />
      <Button name="state" about={{ state: "closed" }} label="Close pull request" />
    </>
  );
}

const change = ({ services, caller, ref }: PageRequest, body: object) => changePull(services, caller, { ...ref, body });

export const editActions = {
  state: (request: PageRequest, { state }: Fields) => change(request, { state }),
  draft: (request: PageRequest, { draft = "" }: Fields) =>
    change(request, { draft: { true: true, false: false }[draft] ?? draft }),
  /** Only what was edited is sent, so that an older tab leaves the rest as it now is. */
  edit(request: PageRequest, fields: Fields) {
    const edited = ["title", "body", "base"].filter((name) => fields[name]?.trim() !== fields[`was_${name}`]?.trim());
    return change(request, Object.fromEntries(edited.map((name) => [name, fields[name]])));
  },
};

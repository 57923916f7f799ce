import type { z } from "zod";
import { Problem } from "../../../domain/errors.ts";
import { changePull, getPull } from "../../use-cases/pulls.ts";
import type { pullView } from "../../views/pulls.ts";
import type { Fields, PageRequest } from "../page.ts";
import { Button, Field, FoldedForm, Submit } from "../parts/form.tsx";

const CHANGED = "was changed meanwhile, as this page now shows. Save again to replace it with what is here.";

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

/** Only what was edited is sent, so that an older tab leaves the rest as it now is. It is told before it replaces a newer edit. */
async function edit(request: PageRequest, fields: Fields) {
  const { title, body, base } = await getPull(request.services, request.caller, request.ref);
  const stored = Object.entries({ title, body: body.replace(/\r\n?/g, "\n"), base: base.ref });
  const differs = (name: string, value: string | undefined) => value?.trim() !== fields[`was_${name}`]?.trim();
  const edited = stored.map(([name]) => name).filter((name) => differs(name, fields[name]));
  const newer = stored.filter(([name, value]) => `was_${name}` in fields && differs(name, value));
  if (newer.some(([name]) => edited.includes(name))) {
    const faults = newer.map(([field]) => ({ field, message: `\`${field}\` ${CHANGED}` }));
    throw new Problem(409, "stale_edit", "The pull request was edited meanwhile.", { faults });
  }
  return change(request, Object.fromEntries(edited.map((name) => [name, fields[name]])));
}

export const editActions = {
  state: (request: PageRequest, { state }: Fields) => change(request, { state }),
  draft: (request: PageRequest, { draft = "" }: Fields) =>
    change(request, { draft: { true: true, false: false }[draft] ?? draft }),
  edit,
};

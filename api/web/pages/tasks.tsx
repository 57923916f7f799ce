import { getRepository } from "../../use-cases/repositories.ts";
import { createAudit, listTasks } from "../../use-cases/tasks.ts";
import { goTo, type Page, type PageRequest, type View, withoutEmptyFields } from "../page.ts";
import { Heading } from "../parts/basics.tsx";
import { Field, FoldedForm, Submit } from "../parts/form.tsx";
import { mayWrite } from "../parts/repository-bar.tsx";
import { TaskRows } from "../parts/task-rows.tsx";
import { taskPath, withQuery } from "../paths.ts";

const KINDS = { All: undefined, Reviews: "review", Fixes: "fix", Audits: "audit" };

async function view({ services, caller, ref, query: { kind, cursor } }: PageRequest): Promise<View> {
  const repository = await getRepository(services, caller, ref);
  const tasks = await listTasks(services, caller, { ...ref, query: { kind, cursor, limit: 30 } });
  const body = (
    <div class="narrow stack">
      <Heading title="Tasks" />
      {mayWrite(repository) && (
        <FoldedForm name="audit" label="Audit the codebase">
          <Field name="ref" label="Branch, tag or commit" hint="Empty for the default branch." />
          <Field name="models" label="Models" hint="With commas between. Empty for the repository's own." />
          <Field
            name="parts"
            label="Parts"
            hint="Folders, or the names of parts in .assay.yaml, with commas between. Empty for everything."
          />
          <Field name="brief" label="Brief" kind="area" hint="What to look for. Empty for the default brief." />
          <Submit>Start the audit</Submit>
        </FoldedForm>
      )}
      <div class="card">
        <nav class="actions" aria-label="Kinds of task">
          {Object.entries(KINDS).map(([label, each]) => (
            <a
              class={each === kind ? "button primary" : "button"}
              aria-current={each === kind}
              href={withQuery("", { kind: each })}
            >
              {label}
            </a>
          ))}
        </nav>
        <TaskRows
          tasks={tasks.items}
          empty="None yet. Open a pull request to get a review, and choose Fix it on a finding to get a fix."
        />
        {tasks.next && <a href={withQuery("", { kind, cursor: tasks.next })}>Older tasks</a>}
      </div>
    </div>
  );
  return { title: "Tasks", body, repository, tab: "Tasks" };
}

const listIn = (text = "") => text.split(",").flatMap((item) => item.trim() || []);

export const tasksPage: Page = {
  path: "/:owner/:repo/tasks",
  view,
  actions: {
    async audit({ services, caller, ref }, fields) {
      const body = { ...withoutEmptyFields(fields), models: listIn(fields.models), parts: listIn(fields.parts) };
      return goTo(taskPath(ref, (await createAudit(services, caller, { ...ref, body })).number));
    },
  },
};

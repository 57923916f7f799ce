import { invalid } from "../../../domain/errors.ts";
import { isActive } from "../../../domain/run.ts";
import { findRepeatedFix } from "../../use-cases/fixes.ts";
import { getPull } from "../../use-cases/pulls.ts";
import { getRepository } from "../../use-cases/repositories.ts";
import { getAgentReview, startFix } from "../../use-cases/reviews.ts";
import { getSettings } from "../../use-cases/settings.ts";
import { confirmFirst } from "../forms/confirm.tsx";
import { goTo, type Page, type PageRequest, type Redirect, type View } from "../page.ts";
import { Card, Heading } from "../parts/basics.tsx";
import { Field, Form, Submit } from "../parts/form.tsx";
import { InlineMarkdown, Markdown } from "../parts/markdown.tsx";
import { mayWrite } from "../parts/repository-bar.tsx";
import { DELIVERY_LABELS } from "../parts/settings-fields.tsx";
import { pullPath, repositoryPath, taskPath } from "../paths.ts";
import { FindingBadge, placeOf } from "../pull/finding.tsx";

const pullOf = ({ ref, query }: PageRequest) => ({ ...ref, number: Number(query.pull) });

async function view(request: PageRequest): Promise<View | Redirect> {
  const { services, caller, ref, query } = request;
  if (!query.pull) return { goTo: repositoryPath(ref) };
  const [repository, settings, pull, { findings }] = await Promise.all([
    getRepository(services, caller, ref),
    getSettings(services, caller, ref),
    getPull(services, caller, pullOf(request)),
    getAgentReview(services, caller, pullOf(request)),
  ]);
  const open = findings.filter(({ state }) => state === "open");
  const configured = "fix_delivery" in settings ? settings : null;
  const isChosen = (id: string) => !query.finding || query.finding.toUpperCase() === id;
  const body = (
    <div class="narrow">
      <Heading
        title="New fix task"
        under={
          <>
            For{" "}
            <a href={pullPath(ref, pull.number)}>
              {pull.title} #{pull.number}
            </a>
          </>
        }
      />
      <Form name="fix">
        <Card title="What to fix">
          {open.length === 0 && <p class="empty">No finding is open. Say below what should change.</p>}
          {open.map((finding) => (
            <div class="choice">
              <Field
                name={finding.id}
                kind="checkbox"
                value={isChosen(finding.id) ? "on" : ""}
                label={<InlineMarkdown text={finding.title} />}
                hint={
                  <>
                    <FindingBadge finding={finding} /> {finding.id} · {placeOf(finding)}
                  </>
                }
              />
              {isChosen(finding.id) && <Markdown text={finding.body} />}
            </div>
          ))}
          <Field
            name="instructions"
            label="Instructions"
            kind="area"
            hint="Optional. The agent gets them along with the findings."
          />
          <Field
            name="delivery"
            label="The fix arrives as"
            options={DELIVERY_LABELS}
            value={configured?.fix_delivery}
            hint={configured?.uses_key_of && `It uses the model key of ${configured.uses_key_of.login}.`}
          />
          {mayWrite(repository) ? (
            <Submit>Start the fix</Submit>
          ) : (
            <p class="notice warn">Starting a fix takes write access. An admin of this repository can give it.</p>
          )}
        </Card>
      </Form>
    </div>
  );
  return { title: "New fix task", body, repository };
}

async function confirmIfRepeated(request: PageRequest, findings: string[], instructions = ""): Promise<void> {
  const same = await findRepeatedFix(request.services, request.caller, { ...pullOf(request), findings, instructions });
  if (!same) return;
  const consequences = (
    <p>
      <a href={taskPath(request.ref, same.task)}>Task {same.task}</a>, started by {same.by ?? "Assay"},{" "}
      {isActive(same.state) ? "is already at work on this" : "has already been asked for just this"}. Another fix is
      paid for too, and counts against the day's limit.
    </p>
  );
  confirmFirst(request, { title: "Start this fix again?", consequences, confirm: "Start another fix" });
}

export const newTaskPage: Page = {
  path: "/:owner/:repo/tasks/new",
  view,
  asksWhenRepeated: ["fix"],
  actions: {
    async fix(request, { instructions, delivery, ...ticked }) {
      const findings = Object.keys(ticked);
      if (findings.length === 0 && !instructions?.trim())
        throw invalid("instructions", "Choose a finding, or say here what should change.");
      await confirmIfRepeated(request, findings, instructions);
      const body = { findings, instructions, delivery };
      const task = await startFix(request.services, request.caller, { ...pullOf(request), body });
      return goTo(taskPath(request.ref, task.number));
    },
  },
};

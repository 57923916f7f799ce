import { stateOf } from "../../../domain/pull/changes.ts";
import { lastDays } from "../../../domain/quota/days.ts";
import { pluralize } from "../../../domain/wording.ts";
import { countFindings } from "../../use-cases/findings.ts";
import { suggestBase } from "../../use-cases/pull-status.ts";
import { createPull, listPullsWithChecks } from "../../use-cases/pulls.ts";
import { getRepository, sync } from "../../use-cases/repositories.ts";
import { getSettings } from "../../use-cases/settings.ts";
import { listTasks } from "../../use-cases/tasks.ts";
import { getUsage } from "../../use-cases/usage.ts";
import type { LimitsView } from "../../views/settings.ts";
import { goTo, type Page, type PageRequest, type View } from "../page.ts";
import { Badge, Card, Columns, checkState, dollars, Entry, Heading, Rows, whole } from "../parts/basics.tsx";
import { DayChart, FindingsChart } from "../parts/charts.tsx";
import { Button, Field, Form, Submit } from "../parts/form.tsx";
import { mayWrite } from "../parts/repository-bar.tsx";
import { PayerWarning } from "../parts/settings-status.tsx";
import { dailySeries } from "../parts/spend.ts";
import { TaskRows } from "../parts/task-rows.tsx";
import { pullPath, repositoryPath, settingsPath, withQuery } from "../paths.ts";

const DAYS = 30;

async function charts({ services, caller, ref }: PageRequest, limits: LimitsView | undefined) {
  const [usage, findings] = await Promise.all([
    getUsage(services, caller, { ...ref, query: { days: DAYS } }),
    countFindings(services, caller, ref),
  ]);
  const days = dailySeries(
    lastDays(DAYS, usage.time_zone)
      .map(({ date }) => date)
      .reverse(),
    usage.items,
  );
  const unpriced = usage.items.reduce((sum, day) => sum + day.unpriced_runs, 0);
  return (
    <>
      <Card title="Spend by day">
        {usage.today?.reached.map(({ message }) => (
          <p class="notice warn">{message}</p>
        ))}
        <DayChart label="Dollars" days={days.dollars} limit={limits?.usd_per_day ?? null} show={dollars} />
        {unpriced > 0 && (
          <p class="muted">The bars leave out what {pluralize(unpriced, "run")} spent on a model with no price.</p>
        )}
        <DayChart label="Reviews and fixes" days={days.runs} limit={limits?.runs_per_day ?? null} show={whole} />
      </Card>
      <Card title="Findings">
        <FindingsChart counts={findings} empty="None so far." />
      </Card>
    </>
  );
}

async function overview(request: PageRequest): Promise<View> {
  const { services, caller, ref, query } = request;
  const repository = await getRepository(services, caller, ref);
  const settings = await getSettings(services, caller, ref);
  const inForce = "limits" in settings ? settings : null;
  const state = query.state ?? "open";
  const [pulls, tasks, side] = await Promise.all([
    listPullsWithChecks(services, caller, { ...ref, query: { state, limit: 20, cursor: query.cursor } }),
    listTasks(services, caller, { ...ref, query: { limit: 5 } }),
    charts(request, inForce?.limits),
  ]);
  const here = repositoryPath(ref);
  const isGit = repository.forge === "git";
  const other = state === "open" ? "closed" : "open";
  const body = (
    <>
      <Heading title="Overview" under={repository.url}>
        {mayWrite(repository) && <Button name="sync" label="Fetch now" />}
        {isGit && (
          <a class="button primary" href={`${here}/pulls/new`}>
            New pull request
          </a>
        )}
      </Heading>
      <PayerWarning warning={inForce?.warning} />
      {!repository.enabled && (
        <p class="notice warn">
          Reviews are off. An admin can <a href={settingsPath(ref)}>turn them on</a>.
        </p>
      )}
      <div id="overview">
        <Columns side={side}>
          <Card
            title={state === "open" ? "Open pull requests" : "Closed pull requests"}
            aside={<a href={withQuery(here, { state: other })}>Show {other}</a>}
          >
            <Rows
              items={pulls.items}
              empty={
                isGit
                  ? "None here. Push a branch, then choose New pull request."
                  : "None here. Open one on your forge and it appears."
              }
            >
              {({ number, title, user, head, check, ...pull }) => (
                <>
                  <Entry title={title} href={pullPath(ref, number)}>
                    #{number} · {user.login} · {head.ref}{" "}
                    {(pull.state === "closed" || pull.draft) && (
                      <Badge state={pull.state === "open" ? "draft" : stateOf(pull)} />
                    )}
                  </Entry>
                  {check ? (
                    <Badge state={checkState(check)}>{check.output.title}</Badge>
                  ) : (
                    <Badge state="not_reviewed" />
                  )}
                </>
              )}
            </Rows>
            {pulls.next && <a href={withQuery(here, { state, cursor: pulls.next })}>Older pull requests</a>}
          </Card>
          <Card title="Latest tasks" aside={<a href={`${here}/tasks`}>All tasks</a>}>
            <TaskRows tasks={tasks.items} empty="A task appears with the first review." />
          </Card>
        </Columns>
      </div>
    </>
  );
  return { title: repository.full_name, body, repository, tab: "Overview" };
}

export const repositoryPage: Page = {
  path: "/:owner/:repo",
  view: overview,
  actions: { sync: ({ services, caller, ref }) => sync(services, caller, ref) },
};

export const newPullPage: Page = {
  path: "/:owner/:repo/pulls/new",
  async view({ services, caller, ref }) {
    const repository = await getRepository(services, caller, ref);
    const body = (
      <div class="narrow">
        <Heading title="New pull request" under="Push the branch to the repository first." />
        <div class="card">
          <Form name="open">
            <div class="grid">
              <Field name="head" label="Branch" required />
              <Field name="base" label="Into" value={await suggestBase(services, caller, ref)} required />
            </div>
            <Field name="title" label="Title" required />
            <Field name="body" label="Description" kind="area" />
            <Field name="draft" label="This is a draft" kind="checkbox" />
            <Submit>Open pull request</Submit>
          </Form>
        </div>
      </div>
    );
    return { title: "New pull request", body, repository };
  },
  actions: {
    async open({ services, caller, ref }, fields) {
      const pull = await createPull(services, caller, { ...ref, body: { ...fields, draft: Boolean(fields.draft) } });
      return goTo(pullPath(ref, pull.number));
    },
  },
};

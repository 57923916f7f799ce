import { getAccount } from "../../use-cases/account.ts";
import { getDay } from "../../use-cases/day.ts";
import { listRepositories } from "../../use-cases/repositories.ts";
import { listToday } from "../../use-cases/tasks.ts";
import type { Page, PageRequest, Redirect, View } from "../page.ts";
import { Badge, Card, Columns, Entry, Heading, Rows } from "../parts/basics.tsx";
import { DayCard, ReachedLimits } from "../parts/day.tsx";
import { TaskRows, type TaskView } from "../parts/task-rows.tsx";
import { refOf, repositoryPath, withQuery } from "../paths.ts";

async function view({ services, caller, query }: PageRequest): Promise<View | Redirect> {
  const [account, repositories, day, waiting, tasks] = await Promise.all([
    getAccount(services, caller),
    listRepositories(services, caller, { query: { limit: 30, cursor: query.repositories } }),
    getDay(services, caller),
    listToday(services, caller, { query: { limit: 50, cursor: query.waiting }, toDecide: true }),
    listToday(services, caller, { query: { limit: 50, cursor: query.tasks } }),
  ]);
  const hasRepositories = repositories.items.length > 0 || query.repositories !== undefined;
  if (account.is_admin && !hasRepositories) return { goTo: "/setup" };
  const isListedAbove = (task: TaskView) =>
    waiting.items.some(({ repository, number }) => repository === task.repository && number === task.number);
  const side = (
    <>
      <DayCard {...day} />
      <Card title="Repositories" aside={account.is_admin && <a href="/setup">Add</a>}>
        <Rows items={repositories.items} empty="You have access to none yet. Ask a repository's admin to add you.">
          {({ full_name, forge, enabled, problem }) => (
            <>
              <Entry title={full_name} href={repositoryPath(refOf(full_name))}>
                {forge}
              </Entry>
              <Badge state={problem ? "unreachable" : enabled ? "on" : "off"} />
            </>
          )}
        </Rows>
        {repositories.next && <a href={withQuery("/", { repositories: repositories.next })}>More repositories</a>}
      </Card>
    </>
  );
  const body = (
    <>
      <Heading title="Today" under="What needs you, across your repositories." />
      <Columns side={side}>
        {hasRepositories && <ReachedLimits {...day} />}
        <Card title="Waiting for your approval">
          <TaskRows tasks={waiting.items} empty="No patch waits for you." />
          {waiting.next && <a href={withQuery("/", { waiting: waiting.next })}>Older patches</a>}
        </Card>
        <Card title="Your tasks">
          <TaskRows
            tasks={tasks.items.filter((task) => !isListedAbove(task))}
            empty="To start one, open a pull request and choose Fix it on a finding."
          />
          {tasks.next && <a href={withQuery("/", { tasks: tasks.next })}>Older tasks</a>}
        </Card>
      </Columns>
    </>
  );
  return { title: "Today", body };
}

export const todayPages: Page[] = ["/", "/today"].map((path) => ({ path, view }));

import { getAccount } from "../../use-cases/account.ts";
import { listRepositories } from "../../use-cases/repositories.ts";
import { listToday } from "../../use-cases/tasks.ts";
import { listNearLimits, listReachedLimits } from "../../use-cases/usage.ts";
import type { Page, PageRequest, Redirect, View } from "../page.ts";
import { Badge, Card, Columns, Entry, Heading, Rows } from "../parts/basics.tsx";
import { TaskRows } from "../parts/task-rows.tsx";
import { refOf, repositoryPath, settingsPath, withQuery } from "../paths.ts";

async function view({ services, caller, query }: PageRequest): Promise<View | Redirect> {
  const [account, repositories, nearLimits, waiting, tasks] = await Promise.all([
    getAccount(services, caller),
    listRepositories(services, caller, { query: { limit: 30, cursor: query.repositories } }),
    listNearLimits(services, caller),
    listToday(services, caller, { query: { limit: 50, cursor: query.waiting, status: "waiting" } }),
    listToday(services, caller, { query: { limit: 50, cursor: query.tasks } }),
  ]);
  if (account.is_admin && repositories.items.length === 0 && !query.repositories) return { goTo: "/setup" };
  // A repository that has run nothing can still be stopped by the instance's limit.
  const listed = repositories.items.filter(({ enabled }) => enabled).map(({ full_name }) => full_name);
  const names = [...new Set([...nearLimits, ...listed])];
  const limitsOf = async (name: string) =>
    (await listReachedLimits(services, caller, refOf(name))).map(({ message }) => ({ name, message }));
  const limits = (await Promise.all(names.map(limitsOf))).flat();
  const side = (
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
  );
  const body = (
    <>
      <Heading title="Today" under="What needs you, across your repositories." />
      <Columns side={side}>
        {limits.length > 0 && (
          <Card title="Limits reached">
            <Rows items={limits}>
              {({ name, message }) => (
                <Entry title={name} href={settingsPath(refOf(name))}>
                  {message}
                </Entry>
              )}
            </Rows>
          </Card>
        )}
        <Card title="Waiting for approval">
          <TaskRows tasks={waiting.items} empty="No patch waits for you." />
          {waiting.next && <a href={withQuery("/", { waiting: waiting.next })}>Older patches</a>}
        </Card>
        <Card title="Your tasks">
          <TaskRows
            tasks={tasks.items.filter(({ state }) => state !== "waiting")}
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

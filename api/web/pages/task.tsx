import { TASK_LEVELS } from "../../../domain/access.ts";
import { Problem } from "../../../domain/errors.ts";
import { isActive } from "../../../domain/run.ts";
import { API_PREFIX } from "../../rest/route.ts";
import { getPatchPreview, getTaskWithoutPatches } from "../../use-cases/patches.ts";
import { getRepository } from "../../use-cases/repositories.ts";
import { listShares } from "../../use-cases/shares.ts";
import { listTaskComments } from "../../use-cases/task-comments.ts";
import { cancel, decide, getRunDetails, sendMessage } from "../../use-cases/tasks.ts";
import { goTo, type Page, type PageRequest, type View } from "../page.ts";
import { Badge, Columns, Heading } from "../parts/basics.tsx";
import { Button, Field, FoldedForm, Submit } from "../parts/form.tsx";
import { mayWrite } from "../parts/repository-bar.tsx";
import { taskTitle } from "../parts/task-rows.tsx";
import { pullPath, taskPath } from "../paths.ts";
import { Comments, commentActions } from "../task/comments.tsx";
import { patchCard } from "../task/patch.tsx";
import { RunList, RunSpend, RunSummary, Transcript } from "../task/run-cards.tsx";
import { Sharing, sharingActions } from "../task/sharing.tsx";

/** Null for someone who holds only a share. */
function findRepository({ services, caller, ref }: PageRequest) {
  return getRepository(services, caller, ref).catch((error) => {
    if (error instanceof Problem && error.status === 404) return null;
    throw error;
  });
}

async function view(request: PageRequest): Promise<View> {
  const { services, caller, ref, query } = request;
  const task = await getTaskWithoutPatches(services, caller, ref);
  const current = task.runs.find(({ state }) => isActive(state)) ?? task.runs.at(-1);
  const number = query.run ? Number(query.run) : current?.number;
  const [repository, comments, shares, details, preview] = await Promise.all([
    findRepository(request),
    listTaskComments(services, caller, { ...ref, query: { cursor: query.comments } }),
    task.permission_level >= TASK_LEVELS.manage
      ? listShares(services, caller, { ...ref, query: { limit: 1000 } })
      : null,
    number === undefined ? null : getRunDetails(services, caller, { ...ref, run: number, query }),
    number === undefined ? undefined : getPatchPreview(services, caller, { ...ref, run: number }),
  ]);
  const run = task.runs.find((each) => each.number === number);
  const shown = run && details && { run, details };
  const writes = mayWrite(repository);
  const mayComment = task.permission_level >= TASK_LEVELS.edit;
  const takesMessages = writes && task.kind === "fix";
  const isLive = isActive(task.state);
  const isFollowed = isLive && run === current && !query.before;
  const inApi = `${API_PREFIX}/repos${taskPath(ref, ref.number)}`;
  const streamPath = isFollowed ? `${inApi}/transcript/stream` : undefined;
  const download = `${inApi}/runs/${number}/patch`;
  const pull = repository && task.pull;
  const under = (
    <>
      <Badge state={task.state} /> Task {task.number}
      {!repository && ` in ${task.repository} · shared with you`}
      {pull && " · "}
      {pull && <a href={pullPath(ref, pull.number)}>pull request #{pull.number}</a>}
    </>
  );
  const side = (
    <>
      <div id="spend" class="stack" data-live>
        {shown && <RunSpend {...shown} />}
        <RunList runs={task.runs} />
      </div>
      {shares && <Sharing shares={shares.items} />}
    </>
  );
  const body = (
    <>
      <div id="state" data-live>
        <Heading title={taskTitle(task)} under={under}>
          {writes && isLive && <Button name="cancel" label="Cancel" look="danger" />}
        </Heading>
      </div>
      <Columns side={side}>
        <div id="run" class="stack" data-live>
          {shown && <RunSummary {...shown} listsAllSkipped={"skipped" in query} />}
          {run && (await patchCard(run, { preview, download, mayDecide: writes, mayComment }))}
        </div>
        {shown && <Transcript {...shown} streamPath={streamPath} />}
        {query.before && <a href={`?run=${number}`}>Back to the latest output</a>}
        {takesMessages && (
          <FoldedForm name="message" label="Ask for a follow-up">
            <Field name="message" label="What should the agent do next?" kind="area" required />
            <Submit>Send</Submit>
          </FoldedForm>
        )}
        <div id="comments" data-live>
          <Comments
            comments={comments}
            runs={task.runs}
            shownRun={number}
            mayComment={mayComment}
            maySend={takesMessages}
          />
        </div>
      </Columns>
    </>
  );
  return { title: taskTitle(task), body, repository, isLive };
}

const toLatestRun = ({ ref }: PageRequest) => goTo(taskPath(ref, ref.number));

async function decidePatch(request: PageRequest, run: string | undefined, body: object) {
  await decide(request.services, request.caller, { ...request.ref, run: Number(run), body });
  return toLatestRun(request);
}

export const taskPage: Page = {
  path: "/:owner/:repo/tasks/:number",
  view,
  actions: {
    ...commentActions,
    ...sharingActions,
    cancel: ({ services, caller, ref }) => cancel(services, caller, ref),
    approve: (request, { run, all }) => decidePatch(request, run, { approved: true, scope: all ? "pull" : "once" }),
    reject: (request, { run, feedback }) => decidePatch(request, run, { approved: false, feedback }),
    async message(request, { message }) {
      await sendMessage(request.services, request.caller, { ...request.ref, body: { message } });
      return toLatestRun(request);
    },
  },
};

import { TASK_LEVELS } from "../../../domain/access.ts";
import { Problem } from "../../../domain/errors.ts";
import { isActive } from "../../../domain/run.ts";
import { API_PREFIX } from "../../rest/route.ts";
import { getStandingApproval } from "../../use-cases/approvals.ts";
import { listRunFindings } from "../../use-cases/fixes.ts";
import { getPatchPreview, getTaskWithoutPatches } from "../../use-cases/patches.ts";
import { getRepository } from "../../use-cases/repositories.ts";
import { listShares } from "../../use-cases/shares.ts";
import { listLatestTaskComments } from "../../use-cases/task-comments.ts";
import { cancel, getRunDetails, sendMessage } from "../../use-cases/tasks.ts";
import type { Page, PageRequest, View } from "../page.ts";
import { Columns, Heading } from "../parts/basics.tsx";
import { Button, Field, FoldedForm, Submit } from "../parts/form.tsx";
import { mayWrite } from "../parts/repository-bar.tsx";
import { currentRun, TaskBadge, taskTitle } from "../parts/task-rows.tsx";
import { pullPath, taskPath } from "../paths.ts";
import { Comments, commentActions } from "../task/comments.tsx";
import { decisionActions, Retry, toLatestRun } from "../task/decision.tsx";
import { Destination, FixOrder, FixPullLink } from "../task/fix-order.tsx";
import { patchCard } from "../task/patch.tsx";
import { RunList, RunSpend, RunSummary, Transcript } from "../task/run-cards.tsx";
import { Sharing, sharingActions } from "../task/sharing.tsx";
import { StandingApproval } from "../task/standing-approval.tsx";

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
  const current = currentRun(task);
  const number = query.run ? Number(query.run) : current?.number;
  const [repository, comments, shares, details, preview, findings] = await Promise.all([
    findRepository(request),
    listLatestTaskComments(services, caller, { ...ref, query: { cursor: query.comments } }),
    task.permission_level >= TASK_LEVELS.manage
      ? listShares(services, caller, { ...ref, query: { limit: 1000 } })
      : null,
    number === undefined ? null : getRunDetails(services, caller, { ...ref, run: number, query }),
    number === undefined ? undefined : getPatchPreview(services, caller, { ...ref, run: number }),
    number === undefined ? [] : listRunFindings(services, caller, { ...ref, run: number }),
  ]);
  const run = task.runs.find((each) => each.number === number);
  const shown = run && details && { run, details };
  const writes = mayWrite(repository);
  const mayComment = task.permission_level >= TASK_LEVELS.edit;
  const takesMessages = writes && task.kind === "fix";
  const isUnderWay = isActive(task.state);
  const download = `${API_PREFIX}/repos${taskPath(ref, ref.number)}/runs/${number}/patch`;
  const pull = repository && task.pull;
  const standing =
    pull && task.kind === "fix" && (await getStandingApproval(services, caller, { ...ref, number: pull.number }));
  const linked = { task, mayFollowLinks: repository !== null };
  const destination = run && <Destination {...linked} run={run} />;
  const under = (
    <>
      <TaskBadge task={task} /> Task {task.number}
      {!repository && ` in ${task.repository} · shared with you`}
      {pull && " · "}
      {pull && <a href={pullPath(ref, pull.number)}>pull request #{pull.number}</a>}
      {task.fix_pull && " · opened "}
      {task.fix_pull && <FixPullLink {...linked} number={task.fix_pull.number} />}
    </>
  );
  const side = (
    <>
      <div id="spend" class="stack">
        {standing && <StandingApproval approval={standing} mayWithdraw={writes} />}
        {shown && <RunSpend {...shown} />}
        <RunList task={task} />
      </div>
      {shares && <Sharing shares={shares.items} />}
    </>
  );
  const body = (
    <>
      <div id="state">
        <Heading title={taskTitle(task)} under={under}>
          {writes && isUnderWay && <Button name="cancel" label="Cancel" look="danger" />}
          {takesMessages && !isUnderWay && current && <Retry run={current} />}
        </Heading>
      </div>
      <Columns side={side}>
        <div id="run" class="stack">
          {shown && (
            <RunSummary {...shown} listsAllSkipped={"skipped" in query}>
              {task.kind === "fix" && <FixOrder {...linked} run={shown.run} findings={findings} />}
            </RunSummary>
          )}
          {run && (await patchCard(run, { preview, download, destination, mayDecide: writes, mayComment }))}
        </div>
        {shown && <Transcript {...shown} />}
        {query.before && <a href={`?run=${number}`}>Back to the latest output</a>}
        {takesMessages && (
          <FoldedForm name="message" label="Ask for a follow-up">
            <Field name="message" label="What should the agent do next?" kind="area" required />
            <Submit>Send</Submit>
          </FoldedForm>
        )}
        <div id="comments">
          <Comments
            comments={comments}
            isLatest={!query.comments}
            runs={task.runs}
            shownRun={number}
            mayComment={mayComment}
            maySend={takesMessages}
          />
        </div>
      </Columns>
    </>
  );
  return { title: taskTitle(task), body, repository };
}

export const taskPage: Page = {
  path: "/:owner/:repo/tasks/:number",
  view,
  actions: {
    ...commentActions,
    ...decisionActions,
    ...sharingActions,
    cancel: ({ services, caller, ref }) => cancel(services, caller, ref),
    async message(request, { message }) {
      await sendMessage(request.services, request.caller, { ...request.ref, body: { message } });
      return toLatestRun(request);
    },
  },
};

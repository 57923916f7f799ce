import { showControls } from "../../../domain/markdown/characters.ts";
import { pluralize, shortSha } from "../../../domain/wording.ts";
import type { listRunFindings } from "../../use-cases/fixes.ts";
import { Entry, Rows } from "../parts/basics.tsx";
import { InlineMarkdown } from "../parts/markdown.tsx";
import { changedNothing, type RunView, type TaskView } from "../parts/task-rows.tsx";
import { pullPath, refOf, taskPath, withQuery } from "../paths.ts";
import { findingPath, placeOf } from "../pull/finding.tsx";

interface Props {
  task: TaskView;
  run: RunView;
  /** False for someone with only a share, whom a link would lead to a 404. */
  mayFollowLinks: boolean;
}

/** What a fix's run is for, and where it stands. */
export function FixOrder({ findings, ...props }: Props & { findings: Awaited<ReturnType<typeof listRunFindings>> }) {
  const { task, run } = props;
  const ids = run.findings ?? [];
  const pull = { ...refOf(task.repository), number: task.pull?.number ?? 0 };
  return (
    <>
      {ids.length > 0 && (
        <p class="muted">
          For {pluralize(ids.length, "finding")}: {findings.length === 0 && ids.join(", ")}
        </p>
      )}
      <Rows items={findings}>
        {(finding) => (
          <Entry title={<InlineMarkdown text={finding.title} />} href={findingPath(pull, finding.id)}>
            {finding.id} · {placeOf(finding)}
          </Entry>
        )}
      </Rows>
      {run.behind && (
        <p class="notice">
          It waits for{" "}
          <a href={withQuery(taskPath(refOf(task.repository), run.behind.task), { run: run.behind.run })}>
            run {run.behind.run} of task {run.behind.task}
          </a>
          , and will start from what that pushes. It spends nothing until then, and gives up after a day.
        </p>
      )}
      {changedNothing(run) && <p class="notice warn">Nothing was pushed: the agent left the code as it was.</p>}
    </>
  );
}

export function FixPullLink({ task, number, mayFollowLinks }: Omit<Props, "run"> & { number: number }) {
  const name = `pull request #${number}`;
  return mayFollowLinks ? <a href={pullPath(refOf(task.repository), number)}>{name}</a> : <span>{name}</span>;
}

/** Where a patch will go, or went. */
export function Destination({ run: { state, commit, fix_pull, destination }, ...props }: Props) {
  if (state === "ready" && commit) {
    return (
      <p id="destination">
        Pushed as commit {shortSha(commit)}
        {fix_pull && " in "}
        {fix_pull && <FixPullLink {...props} number={fix_pull.number} />}.
      </p>
    );
  }
  if (!destination || destination.has_moved) return null;
  return (
    <p id="destination">
      It will be one commit on {destination.new_pull && "the new branch "}
      <code>{showControls(destination.branch)}</code>
      {destination.new_pull && `, with a pull request of its own into the branch of #${props.task.pull?.number}`}.
    </p>
  );
}

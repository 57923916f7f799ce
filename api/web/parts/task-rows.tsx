import type { ComponentChildren } from "preact";
import type { z } from "zod";
import { shorten } from "../../../domain/markdown/characters.ts";
import { isActive } from "../../../domain/run.ts";
import { FULL_SHA, shortSha } from "../../../domain/wording.ts";
import type { taskView } from "../../views/tasks.ts";
import { refOf, taskPath } from "../paths.ts";
import { Badge, Entry, Rows, Time } from "./basics.tsx";

export type TaskView = z.infer<typeof taskView>;
export type RunView = TaskView["runs"][number];

const KINDS = { review: "Review", fix: "Fix", audit: "Audit", answer: "Answer" };

/** "main at 1a2b3c4 · src, api · Look for races". */
function auditSubject({ audit, runs: [run] }: TaskView): string {
  const { ref, parts = [], brief } = audit ?? {};
  const name = ref === "HEAD" ? "the default branch" : ref;
  const commit = shortSha(run?.head_sha ?? "");
  const place = name && !FULL_SHA.test(name) ? `${name} at ${commit}` : commit;
  const asked = [parts.join(", "), brief ?? ""].map((text) => shorten(text.replace(/\s+/g, " "), 60));
  return [place, ...asked].filter(Boolean).join(" · ");
}

export function taskTitle(task: TaskView): string {
  return `${KINDS[task.kind]}: ${task.pull?.title ?? auditSubject(task)}`;
}

/** The run that a task's state is taken from. */
export const currentRun = ({ runs }: TaskView) => runs.find(({ state }) => isActive(state)) ?? runs.at(-1);

export const changedNothing = ({ kind, state, commit }: RunView) => kind === "fix" && state === "ready" && !commit;

/** A run's state, or what it came to where the state alone would mislead. */
export function RunBadge({ run }: { run: RunView }) {
  if (changedNothing(run)) return <Badge state="warning">no change</Badge>;
  if (run.state === "cancelled" && run.approval?.approved === false) return <Badge state="rejected" />;
  return <Badge state={run.state} />;
}

export function TaskBadge({ task }: { task: TaskView }) {
  const run = currentRun(task);
  return run ? <RunBadge run={run} /> : <Badge state={task.state} />;
}

export function TaskRows({ tasks, empty }: { tasks: TaskView[]; empty: ComponentChildren }) {
  return (
    <Rows items={tasks} empty={empty}>
      {(task) => (
        <>
          <Entry title={taskTitle(task)} href={taskPath(refOf(task.repository), task.number)}>
            {task.repository} · task {task.number} · <Time at={task.created_at} />
            {task.fix_pull && ` · opened pull request #${task.fix_pull.number}`}
          </Entry>
          <TaskBadge task={task} />
        </>
      )}
    </Rows>
  );
}

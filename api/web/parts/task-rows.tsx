import type { ComponentChildren } from "preact";
import type { z } from "zod";
import type { taskView } from "../../views/tasks.ts";
import { refOf, taskPath } from "../paths.ts";
import { Badge, Entry, Rows, Time } from "./basics.tsx";

export type TaskView = z.infer<typeof taskView>;

const KINDS = { review: "Review", fix: "Fix", audit: "Audit", answer: "Answer" };

export function taskTitle({ kind, pull, repository }: TaskView): string {
  return `${KINDS[kind]}: ${pull?.title ?? repository}`;
}

export function TaskRows({ tasks, empty }: { tasks: TaskView[]; empty: ComponentChildren }) {
  return (
    <Rows items={tasks} empty={empty}>
      {(task) => (
        <>
          <Entry title={taskTitle(task)} href={taskPath(refOf(task.repository), task.number)}>
            {task.repository} · task {task.number} · <Time at={task.created_at} />
          </Entry>
          <Badge state={task.state} />
        </>
      )}
    </Rows>
  );
}

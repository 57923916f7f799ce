import { z } from "zod";
import {
  changeTaskComment,
  listTaskComments,
  taskCommentEditInput,
  taskCommentsQuery,
} from "../use-cases/task-comments.ts";
import { cancel, getTask, listTasks, listToday, tasksQuery } from "../use-cases/tasks.ts";
import { CHANGES, inRepository, onTask, paging, READS, tool } from "./tool.ts";

export const taskTools = [
  tool(
    "list_tasks",
    {
      title: "List tasks",
      description: "Lists a repository's review, fix and audit tasks, newest first.",
      input: inRepository.extend({ ...tasksQuery.shape, ...paging }),
      annotations: READS,
    },
    (services, caller, input) => listTasks(services, caller, { ...input, query: input }),
  ),
  tool(
    "list_my_tasks",
    {
      title: "List my tasks",
      description:
        "Lists your fix tasks, the approvals that wait for you and the tasks shared with you, in any repository.",
      input: z.object(paging),
      annotations: READS,
    },
    (services, caller, query) => listToday(services, caller, { query }),
  ),
  tool(
    "get_task",
    {
      title: "Read a task",
      description:
        "Reads a task with its runs, their spend and any patch. It has ended when `state` is ready, failed or cancelled; waiting means that a person must approve a patch.",
      input: onTask,
      annotations: READS,
    },
    getTask,
  ),
  tool(
    "cancel_task",
    {
      title: "Cancel a task",
      description:
        "Stops a task that has not ended and discards its work. What it spent stays spent. Takes write access.",
      input: onTask,
      annotations: { ...CHANGES, destructiveHint: true },
    },
    cancel,
  ),
  tool(
    "list_comments",
    {
      title: "List a task's comments",
      description:
        "Lists people's comments on a task, oldest first, each on a range of characters in a file. Those with the status draft are still to be addressed.",
      input: onTask.extend({ ...taskCommentsQuery.shape, ...paging }),
      annotations: READS,
    },
    (services, caller, input) => listTaskComments(services, caller, { ...input, query: input }),
  ),
  tool(
    "update_comment",
    {
      title: "Update a task's comment",
      description: "Marks a comment as addressed or draft, or rewords your own. Takes the edit level or write access.",
      input: onTask.extend({ id: z.string().describe("From list_comments"), ...taskCommentEditInput.shape }),
      annotations: CHANGES,
    },
    (services, caller, input) => changeTaskComment(services, caller, { ...input, body: input }),
  ),
];

import { z } from "zod";
import { decide, decisionInput, getStandingApproval, withdrawApproval } from "../use-cases/approvals.ts";
import {
  auditInput,
  cancel,
  createAudit,
  getTask,
  getTranscript,
  listTasks,
  listToday,
  messageInput,
  sendMessage,
  tasksQuery,
  todayQuery,
  transcriptQuery,
} from "../use-cases/tasks.ts";
import { listView } from "../views/common.ts";
import { decisionView, standingApprovalView } from "../views/fixes.ts";
import { taskView, transcriptView } from "../views/tasks.ts";
import { route } from "./route.ts";

const TASKS = "/repos/{owner}/{repo}/tasks";
const TASK = `${TASKS}/{number}` as const;
const STANDING_APPROVAL = "/repos/{owner}/{repo}/pulls/{number}/standing-approval";

export const taskRoutes = [
  route("GET", TASKS, listTasks, { summary: "List tasks", query: tasksQuery, response: listView(taskView) }),
  route("GET", TASK, getTask, { summary: "Read a task", response: taskView }),
  route("GET", `${TASK}/transcript`, getTranscript, {
    summary: "Read what the agent printed",
    query: transcriptQuery,
    response: listView(transcriptView),
  }),
  route("POST", `${TASK}/cancel`, cancel, { summary: "Cancel a task", response: z.object({ cancelled: z.boolean() }) }),
  route("POST", `${TASK}/messages`, sendMessage, {
    summary: "Start a follow-up run of a fix task",
    body: messageInput,
    response: taskView,
    status: 202,
  }),
  route("PUT", `${TASK}/approvals/{run}`, decide, {
    summary: "Approve or refuse a patch",
    body: decisionInput,
    response: decisionView,
  }),
  route("GET", STANDING_APPROVAL, getStandingApproval, {
    summary: "Read who has approved all of a pull request's later fixes",
    response: standingApprovalView,
  }),
  route("DELETE", STANDING_APPROVAL, withdrawApproval, { summary: "Make later fixes wait for approval again" }),
  route("POST", "/repos/{owner}/{repo}/audits", createAudit, {
    summary: "Start an audit of the whole codebase",
    body: auditInput,
    response: taskView,
    status: 202,
  }),
  route("GET", "/today", listToday, {
    summary: "List the caller's fix tasks, the approvals that wait for them and the tasks shared with them",
    query: todayQuery,
    response: listView(taskView),
  }),
];

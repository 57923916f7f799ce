import { namedPage } from "../input.ts";
import { listShares, revokeShare, shareInput, shareTask } from "../use-cases/shares.ts";
import {
  changeTaskComment,
  createTaskComment,
  listTaskComments,
  taskCommentEditInput,
  taskCommentInput,
  taskCommentsQuery,
} from "../use-cases/task-comments.ts";
import { listView } from "../views/common.ts";
import { shareView, taskCommentView } from "../views/sharing.ts";
import { route } from "./route.ts";

const SHARES = "/repos/{owner}/{repo}/tasks/{number}/permissions";
const COMMENTS = "/repos/{owner}/{repo}/tasks/{number}/comments";

export const sharingRoutes = [
  route("GET", SHARES, listShares, {
    summary: "List whom a task is shared with",
    query: namedPage,
    response: listView(shareView),
  }),
  route("PUT", SHARES, shareTask, {
    summary: "Share a task, or change a level",
    body: shareInput,
    response: shareView,
  }),
  route("DELETE", `${SHARES}/{login}`, revokeShare, { summary: "Revoke a share" }),
  route("GET", COMMENTS, listTaskComments, {
    summary: "List a task's comments",
    query: taskCommentsQuery,
    response: listView(taskCommentView),
  }),
  route("POST", COMMENTS, createTaskComment, {
    summary: "Comment on a range of a file",
    body: taskCommentInput,
    response: taskCommentView,
    status: 201,
  }),
  route("PATCH", `${COMMENTS}/{id}`, changeTaskComment, {
    summary: "Mark a comment as addressed or draft, or reword your own",
    body: taskCommentEditInput,
    response: taskCommentView,
  }),
];

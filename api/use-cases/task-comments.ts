import { z } from "zod";
import type { Services } from "../../app/services.ts";
import { invalid, Problem } from "../../domain/errors.ts";
import { COMMENT_STATUSES, type SentComment } from "../../domain/task-comment.ts";
import type { Db } from "../../infra/db/database.ts";
import { only } from "../../infra/db/database.ts";
import {
  addTaskComment,
  findTaskComments,
  pageOfLatestTaskComments,
  pageOfTaskComments,
  updateTaskComments,
} from "../../infra/db/task-comments.ts";
import { authorizeTask, type Caller, checkAuthor, type NumberedRef, notFound } from "../access.ts";
import { isId, numberedPage, parse, requiredText, type WithBody, type WithQuery } from "../input.ts";
import { showPage } from "../views/common.ts";
import { showTaskComment } from "../views/sharing.ts";
import { checkCommentPath } from "./comment-paths.ts";

export const MAX_CHARACTERS = 10_000;
const OFFSET_HINT = "must be a whole number from 0 to 2,147,483,647";

const offset = z.int32(OFFSET_HINT).min(0, OFFSET_HINT);
const status = z.enum(COMMENT_STATUSES);
const body = requiredText(MAX_CHARACTERS);

export const taskCommentsQuery = numberedPage.extend({ status: status.optional() });

export const taskCommentInput = z
  .object({
    path: z.string().min(1).max(4096),
    body,
    start_index: offset.describe("Where the range starts, in characters from the start of the file"),
    end_index: offset.describe("Where the range ends, exclusive"),
    anchor_content: z.string().max(MAX_CHARACTERS).default("").describe("The text in the range"),
  })
  .refine((given) => given.end_index >= given.start_index, {
    path: ["end_index"],
    message: "must not be below `start_index`",
  });

export const taskCommentEditInput = z.object({ status, body: body.describe("Only its author changes it") }).partial();

export async function listTaskComments(services: Services, caller: Caller, input: NumberedRef & WithQuery) {
  const { task } = await authorizeTask(services, caller, input, "read");
  return showPage(
    await pageOfTaskComments(services.db, task.id, parse(taskCommentsQuery, input.query)),
    showTaskComment,
  );
}

/** For the page, where a new comment must show. `next` leads to earlier ones. */
export async function listLatestTaskComments(services: Services, caller: Caller, input: NumberedRef & WithQuery) {
  const { task } = await authorizeTask(services, caller, input, "read");
  const { items, next } = await pageOfLatestTaskComments(services.db, task.id, parse(numberedPage, input.query));
  return showPage({ items: items.toReversed(), next }, showTaskComment);
}

export async function createTaskComment(services: Services, caller: Caller, input: NumberedRef & WithBody) {
  const access = await authorizeTask(services, caller, input, "comment");
  const { start_index, end_index, anchor_content, ...given } = parse(taskCommentInput, input.body);
  await checkCommentPath(services, access, given.path);
  const anchor = { startIndex: start_index, endIndex: end_index, anchorContent: anchor_content };
  const values = { ...given, ...anchor, taskId: access.task.id, author: caller.user.login };
  return showTaskComment(await addTaskComment(services.db, values));
}

export async function changeTaskComment(
  services: Services,
  caller: Caller,
  input: NumberedRef & { id: string } & WithBody,
) {
  const { task } = await authorizeTask(services, caller, input, "comment");
  const [comment] = isId(input.id) ? await findTaskComments(services.db, task.id, [input.id]) : [];
  if (!comment) throw notFound("comment");
  const change = parse(taskCommentEditInput, input.body);
  if (!change.status && !change.body) throw invalid("status", "Give `status`, `body` or both.");
  if (change.body && change.body !== comment.body) checkAuthor(caller, comment.author);
  return showTaskComment(only(await updateTaskComments(services.db, task.id, [comment.id], change)));
}

/** The agent acts on a comment, so its author must not be able to swap the words that the sender read at `seenAt`. */
export async function commentsToSend(db: Db, taskId: string, ids: string[], seenAt = Infinity): Promise<SentComment[]> {
  const found = await findTaskComments(db, taskId, ids.filter(isId));
  const missing = ids.find((id) => !found.some((comment) => comment.id === id.toLowerCase()));
  if (missing !== undefined) throw invalid("comments", `This task has no comment with the id "${missing}".`);
  if (found.some(({ updatedAt }) => updatedAt.getTime() > seenAt))
    throw new Problem(409, "comment_changed", "A comment has changed since you read it. Read it again, then send it.");
  return found.map(({ position, taskId: _, status, createdAt, updatedAt, ...sent }) => sent);
}

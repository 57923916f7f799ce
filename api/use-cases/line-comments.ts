import { z } from "zod";
import type { Services } from "../../app/services.ts";
import { numberedLines } from "../../domain/diff/lines.ts";
import type { FileDiff } from "../../domain/diff/types.ts";
import { invalid } from "../../domain/errors.ts";
import { findOutcome } from "../../infra/db/run-data.ts";
import type { Run } from "../../infra/db/schema/tasks.ts";
import { addTaskComment } from "../../infra/db/task-comments.ts";
import { treeWithPatch } from "../../infra/git/fix-commit.ts";
import { readTextFile } from "../../infra/git/list-files.ts";
import { authorizeTask, type Caller, getRun, type NumberedRef, type TaskAccess } from "../access.ts";
import { parseAndCheck, type WithBody } from "../input.ts";
import { checkCommentPath, mirrorWith } from "./comment-paths.ts";
import { previewOf } from "./patches.ts";
import { MAX_CHARACTERS, taskCommentInput } from "./task-comments.ts";

const LINES = /^([1-9]\d{0,8})(?: ?[-–] ?([1-9]\d{0,8}))?$/;

const linesInput = z
  .string()
  .trim()
  .regex(LINES, "must be a line or a range of lines, such as 4 or 4-7")
  .transform((text) => {
    const ends = text.split(/[-–]/).map(Number);
    return { first: Math.min(...ends), last: Math.max(...ends) };
  });

const { path, body } = taskCommentInput.shape;
const lineCommentInput = z.object({ path, body, lines: linesInput.optional() });

type Lines = z.output<typeof linesInput>;

function showsAll(files: FileDiff[], path: string, { first, last }: Lines): boolean {
  const hunks = files.flatMap((file) => (file.path === path ? file.hunks : []));
  const shown = hunks.flatMap(numberedLines).filter(({ newLine }) => newLine && newLine >= first && newLine <= last);
  return shown.length === last - first + 1;
}

/** The index at which a line starts, or the text's length if it has no such line. */
function startOfLine(text: string, line: number): number {
  let at = 0;
  for (let passed = 1; passed < line && at < text.length; passed++) at = text.indexOf("\n", at) + 1 || text.length;
  return at;
}

function countLines(text: string): number {
  let lines = 0;
  for (let at = 0; at < text.length; lines++) at = text.indexOf("\n", at) + 1 || text.length;
  return lines;
}

const NO_QUOTE = { startIndex: 0, endIndex: 0, anchorContent: "" };

async function quoteOf(services: Services, access: TaskAccess, run: Run, path: string, lines: Lines) {
  // A share must not become a way to read the repository, so its holder quotes only what the patch shows.
  if (!access.permission && !showsAll((await previewOf(services.db, run.id))?.files ?? [], path, lines))
    return NO_QUOTE;
  const outcome = await findOutcome(services.db, run.id, "fix");
  const patch = Buffer.from(outcome && "fix" in outcome ? outcome.fix.patch : "", "base64");
  const mirror = await mirrorWith(services, access, run.headSha);
  const tree = patch.length > 0 ? await treeWithPatch(mirror, run.headSha, patch) : run.headSha;
  const text = await readTextFile(mirror, tree, path);
  if (text === null) throw invalid("path", `Run ${run.number} has no text file at this path.`);
  const startIndex = startOfLine(text, lines.first);
  if (lines.last > 1 && startOfLine(text, lines.last) === text.length)
    throw invalid("lines", `The file ends at line ${countLines(text)}.`);
  const anchorContent = text.slice(startIndex, startOfLine(text, lines.last + 1)).replace(/\r?\n$/, "");
  if (anchorContent.length > MAX_CHARACTERS)
    throw invalid("lines", `These lines hold over ${MAX_CHARACTERS.toLocaleString("en-US")} characters. Pick fewer.`);
  return { startIndex, endIndex: startIndex + anchorContent.length, anchorContent };
}

/** Comments on `lines` of a file as the run left it. Without them, the range is empty. */
export async function commentOnLines(
  services: Services,
  caller: Caller,
  input: NumberedRef & { run: number } & WithBody,
): Promise<void> {
  const access = await authorizeTask(services, caller, input, "comment");
  const runOf = () => getRun(services, access, input.run);
  const { lines, ...given } = await parseAndCheck(
    lineCommentInput,
    input.body,
    async ({ path }) => path && checkCommentPath(services, access, path, await runOf()),
  );
  const quote = lines ? await quoteOf(services, access, await runOf(), given.path, lines) : NO_QUOTE;
  const range = { startLine: lines?.first, endLine: lines?.last };
  await addTaskComment(services.db, {
    ...given,
    ...quote,
    ...range,
    taskId: access.task.id,
    author: caller.user.login,
  });
}

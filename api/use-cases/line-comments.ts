import { z } from "zod";
import { forgeOf } from "../../app/pulls/forge-of.ts";
import { goneError } from "../../app/pulls/read-head.ts";
import type { Services } from "../../app/services.ts";
import { numberedLines } from "../../domain/diff/lines.ts";
import type { FileDiff } from "../../domain/diff/types.ts";
import { invalid } from "../../domain/errors.ts";
import { findOutcome } from "../../infra/db/run-data.ts";
import type { Run } from "../../infra/db/schema/tasks.ts";
import { treeWithPatch } from "../../infra/git/fix-commit.ts";
import { readTextFile } from "../../infra/git/list-files.ts";
import { mirrorOf } from "../../infra/git/mirror.ts";
import { isGone } from "../../infra/git/mirror-health.ts";
import { authorizeTask, type Caller, getRun, type NumberedRef, type TaskAccess } from "../access.ts";
import { parse, type WithBody } from "../input.ts";
import { previewOf } from "./patches.ts";
import { createTaskComment, MAX_CHARACTERS, taskCommentInput } from "./task-comments.ts";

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

async function anchorOf(services: Services, access: TaskAccess, run: Run, path: string, lines: Lines) {
  const { repository, permission } = access;
  // The comment quotes its lines, and a share must not become a way to read the repository.
  if (!permission && !showsAll((await previewOf(services.db, run.id))?.files ?? [], path, lines))
    throw invalid("lines", "A share lets you pick only lines that the patch shows, with no gap between them.");
  const outcome = await findOutcome(services.db, run.id, "fix");
  const patch = Buffer.from(outcome && "fix" in outcome ? outcome.fix.patch : "", "base64");
  const mirror = mirrorOf(services.config.home, repository.id);
  await mirror
    .ensureCommits([run.headSha], async () => (await forgeOf(services, repository)).remote("read"))
    .catch((error) => Promise.reject(isGone(error) ? goneError(run.headSha) : error));
  const tree = patch.length > 0 ? await treeWithPatch(mirror, run.headSha, patch) : run.headSha;
  const text = await readTextFile(mirror, tree, path);
  if (text === null) throw invalid("path", `Run ${run.number} has no text file at this path.`);
  const start_index = startOfLine(text, lines.first);
  if (lines.last > 1 && startOfLine(text, lines.last) === text.length)
    throw invalid("lines", `The file ends at line ${countLines(text)}.`);
  const anchor_content = text.slice(start_index, startOfLine(text, lines.last + 1)).replace(/\r?\n$/, "");
  if (anchor_content.length > MAX_CHARACTERS)
    throw invalid("lines", `These lines hold over ${MAX_CHARACTERS.toLocaleString("en-US")} characters. Pick fewer.`);
  return { start_index, end_index: start_index + anchor_content.length, anchor_content };
}

/** Comments on `lines` of a file as the run left it. Without them, the range is empty. */
export async function commentOnLines(
  services: Services,
  caller: Caller,
  input: NumberedRef & { run: number } & WithBody,
) {
  const access = await authorizeTask(services, caller, input, "comment");
  const { lines, ...given } = parse(lineCommentInput, input.body);
  const anchor = lines
    ? await anchorOf(services, access, await getRun(services, access, input.run), given.path, lines)
    : { start_index: 0, end_index: 0 };
  return createTaskComment(services, caller, { ...input, body: { ...given, ...anchor } });
}

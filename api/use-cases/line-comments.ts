import { z } from "zod";
import { numberedLines } from "../../domain/diff/lines.ts";
import { parsePatch } from "../../domain/diff/parse-patch.ts";
import { invalid } from "../../domain/problem.ts";
import { findOutcome } from "../../infra/db/run-data.ts";
import type { Run } from "../../infra/db/schema/tasks.ts";
import { forgeOf } from "../../infra/forges/forge-of.ts";
import { treeWithPatch } from "../../infra/git/fix-commit.ts";
import { mirrorOf } from "../../infra/git/mirror.ts";
import { readTextFile } from "../../infra/git/read-file.ts";
import type { Services } from "../../infra/services.ts";
import { type Caller, type NumberedRef, runOf, type TaskAccess, taskFor } from "../access.ts";
import { parse, type WithBody } from "../input.ts";
import { createTaskComment, MOST_CHARACTERS, taskCommentInput } from "./task-comments.ts";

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

function showsAll(patch: Buffer, path: string, { first, last }: Lines): boolean {
  const hunks = parsePatch(patch.toString()).flatMap((file) => (file.path === path ? file.hunks : []));
  const shown = hunks.flatMap(numberedLines).filter(({ newLine }) => newLine && newLine >= first && newLine <= last);
  return shown.length === last - first + 1;
}

async function anchorOf(services: Services, access: TaskAccess, run: Run, path: string, lines: Lines) {
  const { repository, permission } = access;
  const outcome = await findOutcome(services.db, run.id, "fix");
  const patch = Buffer.from(outcome && "fix" in outcome ? outcome.fix.patch : "", "base64");
  // The comment quotes its lines, and a share must not become a way to read the repository.
  if (!permission && !showsAll(patch, path, lines))
    throw invalid("lines", "A share lets you pick only lines that the patch shows, with no gap between them.");
  const mirror = mirrorOf(services.config.home, repository.id);
  await mirror.ensureCommits([run.headSha], async () => (await forgeOf(services, repository)).remote("read"));
  const tree = patch.length > 0 ? await treeWithPatch(mirror, run.headSha, patch) : run.headSha;
  const text = await readTextFile(mirror, tree, path);
  if (text === null) throw invalid("path", `Run ${run.number} has no text file at this path.`);
  const all = text.split(/(?<=\n)/);
  if (lines.last > all.length) throw invalid("lines", `The file ends at line ${all.length}.`);
  const start_index = all.slice(0, lines.first - 1).join("").length;
  const anchor_content = all
    .slice(lines.first - 1, lines.last)
    .join("")
    .replace(/\r?\n$/, "");
  if (anchor_content.length > MOST_CHARACTERS)
    throw invalid("lines", `These lines hold over ${MOST_CHARACTERS.toLocaleString("en-US")} characters. Pick fewer.`);
  return { start_index, end_index: start_index + anchor_content.length, anchor_content };
}

/** Comments on `lines` of a file as the run left it. Without them, the range is empty. */
export async function commentOnLines(
  services: Services,
  caller: Caller,
  input: NumberedRef & { run: number } & WithBody,
) {
  const access = await taskFor(services, caller, input, "comment");
  const { lines, ...given } = parse(lineCommentInput, input.body);
  const anchor = lines
    ? await anchorOf(services, access, await runOf(services, access, input.run), given.path, lines)
    : { start_index: 0, end_index: 0 };
  return createTaskComment(services, caller, { ...input, body: { ...given, ...anchor } });
}

import { setImmediate } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { readHead } from "../../app/pulls/read-head.ts";
import type { Services } from "../../app/services.ts";
import { classifyContent } from "../../domain/diff/binary.ts";
import { type DiffWindow, readDiffWindow, type ShownDiff, type WindowBounds } from "../../domain/diff/window.ts";
import { UserError } from "../../domain/errors.ts";
import { findingPages } from "../../domain/findings/pages.ts";
import type { Finding } from "../../domain/findings/types.ts";
import { listFindings } from "../../infra/db/findings.ts";
import { findLastReview } from "../../infra/db/lists/overview.ts";
import { findReviewTask } from "../../infra/db/lists/tasks.ts";
import { findBlockOn } from "../../infra/db/postings.ts";
import { type ChangedFile, changedFiles } from "../../infra/git/changed-files.ts";
import { decodedPatch } from "../../infra/git/decoded-patch.ts";
import type { Mirror } from "../../infra/git/mirror.ts";
import { changedEntries, namesOf, type TreeEntry } from "../../infra/git/tree-entries.ts";
import { authorizePull, type Caller, type NumberedRef, type PullAccess } from "../access.ts";
import { parse, queryNumber, type WithQuery } from "../input.ts";

export type ShownFile = ShownDiff & DiffWindow;

const FILES_PER_PART = 10;
const LIMITS_IN_LIST = { lines: 200, characters: 40_000 };
const LIMITS_ON_OWN_PAGE = { lines: 1000, characters: 200_000 };
const MAX_CACHED_CHARACTERS = 10_000_000;
const NO_LINES: DiffWindow = { hunks: [], notes: [], added: 0, removed: 0, left: 0 };

const diffQuery = z.object({
  part: queryNumber(1_000_000).default(1),
  file: z.string().optional(),
  from: queryNumber(100_000_000).default(1),
  findings: queryNumber(1_000_000).default(1),
  /** Chooses the page of findings and the part of the diff that hold it, wherever it has moved to. */
  finding: z.string().optional(),
});

async function linesIn(mirror: Mirror, file: ChangedFile, window: WindowBounds): Promise<DiffWindow> {
  const { entry, before, after } = file;
  const [old, now] = [
    classifyContent(entry.oldPath ?? entry.path, before.bytes),
    classifyContent(entry.path, after.bytes),
  ];
  if (typeof now === "string") return NO_LINES;
  if (before.isCut || after.isCut) return { ...NO_LINES, notes: ["too large to show here, so read it with git"] };
  await setImmediate();
  const { patch, notes } = await decodedPatch(mirror, file, old, now);
  const lines = await readDiffWindow(patch, window);
  return { ...lines, notes: [...lines.notes, ...notes] };
}

async function readDiffs(
  mirror: Mirror,
  from: string,
  to: string,
  wanted: TreeEntry[],
  window: WindowBounds,
): Promise<ShownFile[]> {
  if (wanted.length === 0) return [];
  const paths = wanted.flatMap(namesOf);
  const entries = await changedEntries(mirror, from, to, paths);
  const windows = new Map<string, DiffWindow>();
  for await (const file of changedFiles(mirror, { from, to, entries, paths }, () => true))
    windows.set(file.entry.path, await linesIn(mirror, file, window));
  return wanted.map(({ path, oldPath, status, before, after }) => {
    const lines = windows.get(path) ?? NO_LINES;
    const modes = before && after && before.mode !== after.mode ? [`mode ${before.mode} became ${after.mode}`] : [];
    return { path, oldPath, status, ...lines, notes: [...lines.notes, ...modes] };
  });
}

async function readPart(
  services: Services,
  access: PullAccess,
  findings: Finding[],
  { file, from, ...query }: z.output<typeof diffQuery>,
) {
  const { mergeBase, headSha } = access.pull;
  if (!mergeBase) throw new UserError("The two branches have no commit in common.");
  return readHead(services, access, async (mirror) => {
    const entries = await changedEntries(mirror, mergeBase, headSha);
    const flagged = new Set(findings.map(({ path }) => path));
    const first = entries.filter(({ path }) => flagged.has(path));
    const ordered = [...first, ...entries.filter(({ path }) => !flagged.has(path))];
    const sought = findings.find(({ id }) => id === query.finding);
    const place = ordered.findIndex(({ path }) => path === sought?.path);
    const part = place < 0 ? query.part : Math.floor(place / FILES_PER_PART) + 1;
    const end = part * FILES_PER_PART;
    const wanted =
      file === undefined ? ordered.slice(end - FILES_PER_PART, end) : entries.filter(({ path }) => path === file);
    const window = file === undefined ? { ...LIMITS_IN_LIST, start: 0 } : { ...LIMITS_ON_OWN_PAGE, start: from - 1 };
    return {
      files: await readDiffs(mirror, mergeBase, headSha, wanted, window),
      part,
      total: entries.length,
      left: file === undefined ? Math.max(0, entries.length - end) : 0,
      pathsWithFindings: first.map(({ path }) => path),
      problem: null,
    };
  });
}

const recentParts = new LRUCache<string, Awaited<ReturnType<typeof readPart>>>({
  maxSize: MAX_CACHED_CHARACTERS,
  sizeCalculation: (part, key) => JSON.stringify(part).length + key.length,
});

/** An open page asks every few seconds, and is spared git's work. A load always reads, so that it heals a damaged mirror. */
async function readPartOnce(isRefresh: boolean, ...given: Parameters<typeof readPart>) {
  const [, { pull }, findings, query] = given;
  const key = JSON.stringify([
    pull.id,
    pull.mergeBase,
    pull.headSha,
    findings.map(({ id, path }) => [id, path]),
    query,
  ]);
  const known = isRefresh && recentParts.get(key);
  if (known) return known;
  const part = await readPart(...given);
  recentParts.set(key, part);
  return part;
}

/** One page of the findings, the last posted review, and one part of the diff. Files with findings come first. */
export async function getPullDiff(
  services: Services,
  caller: Caller,
  input: NumberedRef & WithQuery & { isRefresh: boolean },
) {
  const { db } = services;
  const access = await authorizePull(services, caller, input, "read");
  const query = parse(diffQuery, input.query);
  const [all, task] = await Promise.all([listFindings(db, access.pull.id), findReviewTask(db, access.pull.id)]);
  const pages = findingPages(all);
  const holding = pages.findIndex((each) => each.some(({ id }) => id === query.finding)) + 1;
  const page = holding || Math.min(query.findings, pages.length);
  const findings = pages[page - 1] ?? [];
  const [blockOn, review, diff] = await Promise.all([
    findBlockOn(db, access.pull.id),
    task ? findLastReview(db, task.id, access.pull.headSha) : null,
    readPartOnce(input.isRefresh, services, access, findings, query).catch((error) => {
      if (!(error instanceof UserError)) throw error;
      return {
        files: [] as ShownFile[],
        part: 1,
        total: 0,
        left: 0,
        pathsWithFindings: [] as string[],
        problem: error.message,
      };
    }),
  ]);
  return {
    findings,
    findingsPage: { number: page, last: pages.length, total: all.length },
    blockOn,
    task,
    review,
    diff: {
      ...diff,
      outside: findings.filter(({ path }) => !diff.pathsWithFindings.includes(path)),
      from: query.file === undefined ? undefined : query.from,
    },
  };
}

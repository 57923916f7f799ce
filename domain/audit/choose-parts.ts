import { globMatcher } from "../config/paths.ts";
import { invalid } from "../errors.ts";
import { shorten, showControls } from "../markdown/characters.ts";
import type { Allowance } from "../spend/budget.ts";
import { quotePaths } from "../wording.ts";
import { bySubfolder, MAX_PART_BYTES, partsByFolder, ROOT, splitPart } from "./folders.ts";
import { type AuditFile, type AuditPart, type LeftOut, partWeight } from "./plan.ts";

const MAX_PARTS = 40;
/** One for the answer, and a few for tool calls. */
const REQUESTS_PER_JOB = 4;

export interface PartsRequest {
  /** Globs by name, from `.assay.yaml`. */
  named: Record<string, string[]>;
  /** Empty for all. */
  asked: string[];
  limits: Allowance;
  auditors: number;
  /** What the most expensive model is booked at, in dollars per million input tokens. */
  rate: number;
}

export function chooseParts(all: AuditFile[], request: PartsRequest): { parts: AuditPart[]; leftOut: LeftOut[] } {
  const { named, asked } = request;
  const files = all.filter(({ bytes }) => bytes <= MAX_PART_BYTES);
  const wanted = Object.keys(named).length > 0 ? namedParts(files, request) : folderParts(files, asked);
  const parts = partsWithinBudget(wanted, request);
  const pathsOf = (list: AuditPart[]) => new Set(list.flatMap(({ paths }) => paths));
  const [isWanted, isRead] = [pathsOf(wanted), pathsOf(parts)];
  const reasonFor = ({ path, bytes }: AuditFile) => {
    if (bytes > MAX_PART_BYTES) return "too large";
    if (isWanted.has(path)) return "over the budget";
    return asked.length > 0 ? "not asked for" : "in no part";
  };
  const unread = all.filter(({ path }) => !isRead.has(path));
  return { parts, leftOut: unread.map((file) => ({ path: file.path, reason: reasonFor(file) })) };
}

export function emptyPartNotes(files: AuditFile[], named: PartsRequest["named"]): string[] {
  const paths = files.map(({ path }) => path);
  const empty = Object.keys(named).filter((name) => !paths.some(globMatcher(named[name] ?? [])));
  return empty.length === 0 ? [] : [`In audit.parts, no file that can be audited belongs to ${quotePaths(empty)}.`];
}

function unknownPart(name: string, known: string[], kind: string) {
  const list = shorten(showControls(known.join(", ")), 1000) || "none";
  return invalid("parts", `There is no part named ${JSON.stringify(shorten(name, 100))}. ${kind}: ${list}.`);
}

function namedParts(files: AuditFile[], { named, asked }: PartsRequest): AuditPart[] {
  const known = Object.keys(named);
  return [...new Set(asked.length > 0 ? asked : known)].flatMap((name) => {
    if (!known.includes(name)) throw unknownPart(name, known, "The parts in .assay.yaml are");
    const isInside = globMatcher(named[name] ?? []);
    const own = files.filter(({ path }) => isInside(path));
    return splitPart(name, own);
  });
}

function folderParts(files: AuditFile[], asked: string[]): AuditPart[] {
  if (asked.length === 0) return partsByFolder(ROOT, files);
  const top = bySubfolder(ROOT, files);
  return [...new Set(asked.map((name) => name.replace(/^\.\/(?=.)|\/$/g, "")))].flatMap((folder) => {
    const own = folder === ROOT ? top.get(ROOT) : files.filter(({ path }) => path.startsWith(`${folder}/`));
    if (!own?.length) throw unknownPart(folder, [...top.keys()], "The parts are these folders, and any below them");
    return partsByFolder(folder, own);
  });
}

/**
 * A byte is booked as a third of a token, so the files take at most a third of the tokens.
 * Dollars are booked at a token a byte, and each job's share of them must cover its first request.
 */
function partsWithinBudget(parts: AuditPart[], { limits, auditors, rate }: PartsRequest): AuditPart[] {
  const maxParts = Math.min(MAX_PARTS, Math.floor(limits.requests / auditors / REQUESTS_PER_JOB));
  let room = limits.tokens / auditors;
  let affordableBytes = limits.usd === null ? Number.POSITIVE_INFINITY : (limits.usd * 1e6) / rate / auditors;
  const chosen: AuditPart[] = [];
  for (const part of parts) {
    if (chosen.length >= maxParts || part.bytes > room || partWeight(part) > affordableBytes) continue;
    chosen.push(part);
    room -= part.bytes;
    affordableBytes -= partWeight(part);
  }
  // These bounds are cautious, so the smallest part is still worth a try.
  return chosen.length > 0 ? chosen : parts.toSorted((a, b) => a.bytes - b.bytes).slice(0, 1);
}

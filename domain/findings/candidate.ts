import { JAIL_PATHS } from "../jail-protocol.ts";
import { shorten, showControls, storable } from "../markdown/characters.ts";
import { isObject } from "../spend/json.ts";
import { type Candidate, CONFIDENCES, type Severity, type Side } from "./types.ts";

const CLONE_ROOT = `${JAIL_PATHS.clone}/`;
const MAX_PATH_LENGTH = 4096;
const MAX_LINE = 2 ** 31 - 1;

const SEVERITIES = new Map<string, Severity>([
  ["blocking", "blocking"],
  ["blocker", "blocking"],
  ["notblocking", "not_blocking"],
  ["nonblocking", "not_blocking"],
]);

export function readText(value: unknown): string {
  return typeof value === "string" ? storable(value) : "";
}

/** Small models often put true and false in quotes. */
export function readBoolean(value: unknown): boolean | null {
  const word = typeof value === "boolean" ? String(value) : letters(value);
  return word === "true" || word === "false" ? word === "true" : null;
}

export function readId(value: unknown): string | null {
  const id = readText(value).trim().toUpperCase();
  return /^F[1-9]\d{0,8}$/.test(id) ? id : null;
}

/** Reads one entry of an answer's `findings`. A string is the reason why it is malformed. */
export function readCandidate(entry: unknown): Candidate | string {
  if (!isObject(entry)) return "it is not an object";
  const path = readPath(entry.path);
  if (path === null) return `its path (${quote(entry.path)}) does not name a file inside the repository`;
  const lines = readLines(entry.line);
  if (lines === null) return `its line (${quote(entry.line)}) is not a line number`;
  const severity = SEVERITIES.get(letters(entry.severity));
  if (!severity) return `its severity (${quote(entry.severity)}) is neither blocking nor not_blocking`;
  const body = readText(entry.body);
  const title = readText(entry.title).trim() || shorten(body.trim().split("\n", 1).join(""), 100);
  if (title === "") return "it has neither a title nor a body";

  const start = entry.start_line ?? entry.startLine ?? null;
  const startLine = lines.first ?? readLines(start)?.last ?? null;
  const suggestion = readText(entry.suggestion) || null;
  const confidence = CONFIDENCES.find((level) => level === letters(entry.confidence));
  const advice = readText(entry.advice).trim();
  return {
    id: readId(entry.id),
    path,
    line: lines.last,
    startLine,
    side: readSide(entry.side),
    severity,
    title,
    body,
    suggestion,
    ...(confidence && { confidence }),
    ...(advice && { advice }),
  };
}

function readPath(value: unknown): string | null {
  if (typeof value !== "string" || value.length > MAX_PATH_LENGTH || value !== storable(value)) return null;
  const path = value.startsWith(CLONE_ROOT) ? value.slice(CLONE_ROOT.length) : value;
  const segments = path.split("/").filter((segment) => segment !== "" && segment !== ".");
  if (path.startsWith("/") || /^[a-z]:[\\/]/i.test(path) || segments.includes("..")) return null;
  const normal = segments.join("/");
  return normal.trim() === "" ? null : normal;
}

function readLines(value: unknown): { first: number | null; last: number } | null {
  if (typeof value !== "string" && typeof value !== "number") return null;
  const match = /^L?(\d{1,10})(?: ?[-–] ?L?(\d{1,10}))?$/i.exec(String(value).trim());
  if (!match) return null;
  const first = Number(match[1]);
  const last = Number(match[2] ?? first);
  if (Math.min(first, last) < 1 || Math.max(first, last) > MAX_LINE) return null;
  return { first: match[2] ? first : null, last };
}

function readSide(value: unknown): Side | null {
  const side = letters(value).toUpperCase();
  return side === "LEFT" || side === "RIGHT" ? side : null;
}

function letters(value: unknown): string {
  return readText(value)
    .toLowerCase()
    .replace(/[^a-z]+/g, "");
}

function quote(value: unknown): string {
  if (value === undefined || value === null) return "missing";
  return typeof value === "object" ? "a list or object" : `"${showControls(shorten(String(value), 60))}"`;
}

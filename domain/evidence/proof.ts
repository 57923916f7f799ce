import { isObject } from "../json.ts";
import { shorten, storable, withoutControls } from "../markdown/characters.ts";
import { cleanOutput } from "./output.ts";
import type { Proof } from "./types.ts";

export const PROOF_LIMITS = { files: 10, characters: 20_000, path: 200, command: 2000, expect: 500, patch: 50_000 };

/** A proof as it was offered. One with a `problem` is never run, and keeps only what is fit to show. */
export interface OfferedProof extends Proof {
  /** Completes "The proof was not run, because …". */
  problem?: string;
}

/** The lines of the head that a finding's suggestion replaces. */
export interface SuggestedEdit {
  path: string;
  startLine: number | null;
  line: number;
  suggestion: string;
}

/** Reads the `proof` of a verdict. Null when none is offered. */
export function readProof(value: unknown): OfferedProof | null {
  if (!value || (isObject(value) && Object.keys(value).length === 0)) return null;
  const given = isObject(value) ? value : {};
  const command = textOf(given.command).trim();
  // Output is searched after the same cleaning.
  const expect = cleanOutput(textOf(given.expect)).trim();
  const patch = textOf(given.patch);
  const files = readFiles(given.files ?? {});
  const problem = typeof files === "string" ? files : findProblem({ files, command, expect, patch });
  if (problem || typeof files === "string") {
    const shown = { command: shorten(command, PROOF_LIMITS.command), expect: shorten(expect, PROOF_LIMITS.expect) };
    return { files: {}, ...shown, problem: problem ?? undefined };
  }
  return { files, command, expect, ...(patch.trim() !== "" && { patch }) };
}

const textOf = (value: unknown) => (typeof value === "string" ? storable(value) : "");

function findProblem(proof: Required<Proof>): string | null {
  if (proof.command === "") return 'it has no "command"';
  if (proof.expect === "") return 'its "expect" is empty';
  const tooLong = (["command", "expect", "patch"] as const).find((name) => proof[name].length > PROOF_LIMITS[name]);
  return tooLong ? `its "${tooLong}" is longer than ${PROOF_LIMITS[tooLong]} characters` : null;
}

/** A model may start a path with `./`, or with the clone's place in its jail. */
export const fromCloneRoot = (path: string) => path.replace(/^(\.|\/repo)\//, "");

/** The files, or what is wrong with them. */
function readFiles(value: unknown): Record<string, string> | string {
  if (!isObject(value) || Object.values(value).some((text) => typeof text !== "string"))
    return 'its "files" is not an object of paths and texts';
  const files = Object.entries(value).map(([path, text]) => [fromCloneRoot(path), textOf(text)] as const);
  if (files.length > PROOF_LIMITS.files) return `it has more than ${PROOF_LIMITS.files} files`;
  if (files.reduce((sum, [, text]) => sum + text.length, 0) > PROOF_LIMITS.characters)
    return `its files have more than ${PROOF_LIMITS.characters} characters`;
  const [odd] = files.find(([path]) => !isPlainPath(path)) ?? [];
  if (odd === undefined) return Object.fromEntries(files);
  return `${JSON.stringify(shorten(storable(odd), 80))} is not a plain path inside the repository`;
}

/** People write these files into their own checkouts, where one under `.git` could run later. */
function isPlainPath(path: string): boolean {
  const isShown = withoutControls(path) === path && !/[\n\t\\]/.test(path);
  return isShown && path.length <= PROOF_LIMITS.path && !/(^|\/)(\.{0,2}|\.git)(\/|$)/i.test(path);
}

import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { FULL_SHA } from "../../domain/wording.ts";

/** A mirror has one ref for each commit that it holds with all of its history. */
export const keptRef = (sha: string) => `refs/kept/${sha}`;

/** Forced, so that a ref which holds the wrong commit is put right. */
export const keptRefspec = (sha: string) => `+${sha}:${keptRef(sha)}`;

/** Input for `git update-ref --stdin`. */
export const keepCommands = (shas: string[]) =>
  [...new Set(shas)].map((sha) => `update ${keptRef(sha)} ${sha}\n`).join("");

export const commitIdsIn = (text: string): string[] => text.split(/\W+/).filter((word) => FULL_SHA.test(word));

/** Goes by the refs' names and not through git, so it also reads a mirror that git refuses to open. */
export async function listKept(folder: string): Promise<string[]> {
  const loose = await readdir(join(folder, keptRef(""))).catch(() => []);
  const packed = await readFile(join(folder, "packed-refs"), "latin1").catch(() => "");
  return [...new Set(commitIdsIn(`${loose.join()},${packed}`))];
}

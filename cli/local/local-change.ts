import { resolve } from "node:path";
import { UserError } from "../../domain/errors.ts";
import type { LocalPull } from "../../infra/db/local-review.ts";
import { LocalRepository } from "../../infra/git/local-repository.ts";
import type { ReviewOptions } from "./options.ts";

export interface LocalChange {
  source: LocalRepository;
  pull: LocalPull;
  uncommitted: boolean;
  /** False when the base holds every commit of the head. */
  hasCommits: boolean;
}

/** Checks the path and the refs before any service starts. The commits' messages stand in for a description. */
export async function localChange(
  path: string,
  options: Pick<ReviewOptions, "base" | "head" | "uncommitted">,
): Promise<LocalChange> {
  const source = await LocalRepository.open(resolve(path));
  const { head: headRef = "HEAD", uncommitted = false } = options;
  const headSha = await source.getCommit(headRef, "--head");
  if (uncommitted && headSha !== (await source.findCommit("HEAD"))) {
    throw new UserError("--uncommitted reviews the work tree, which is not at --head. Leave one of them out.");
  }
  const baseRef = options.base ?? (await source.getDefaultBranch());
  const baseSha = await source.getCommit(baseRef, "--base");
  const mergeBase = await source.getMergeBase({ ref: baseRef, sha: baseSha }, { ref: headRef, sha: headSha });
  await source.checkFilesPresent([baseSha, mergeBase, headSha]);
  const log = ["log", "--no-show-signature", "--encoding=UTF-8", "--max-count=20", "--format=%B"];
  const [title = "", ...body] = (await source.git([...log, `${mergeBase}..${headSha}`, "--"])).trim().split("\n");
  const pull = {
    title: title || "Uncommitted changes",
    body: body.join("\n").trim(),
    headRef,
    headSha,
    baseRef,
    baseSha,
  };
  return { source, pull, uncommitted, hasCommits: headSha !== mergeBase };
}

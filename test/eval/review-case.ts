import { spawn } from "node:child_process";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { packageRoot } from "../../infra/system/files.ts";
import { repositories, type TestRepository } from "../support/repository.ts";
import type { Case, WrittenCase } from "./manifest.ts";
import type { Attempt } from "./score.ts";

/** The change is on the branch `feature`. Neither its name nor its bugs are in the repository. */
export function repositoryOf(repos: ReturnType<typeof repositories>, { title, before, after }: WrittenCase) {
  const repository: TestRepository = repos.create();
  repository.commit(before, "Start");
  repository.branch("feature");
  repository.commit(after, title);
  return repository;
}

/** `folder` is where the manifest lies. */
export async function reviewCase(change: Case, folder: string, flags: string[]): Promise<Attempt> {
  if ("repository" in change)
    return review([resolve(folder, change.repository), ...flags, `--base=${change.base}`, `--head=${change.head}`]);
  const repos = repositories();
  try {
    return await review([repositoryOf(repos, change).folder, ...flags, "--base=main", "--head=feature"]);
  } finally {
    repos.remove();
  }
}

async function review(args: string[]): Promise<Attempt> {
  const command = [join(packageRoot, "dist/cli.js"), "review", ...args, "--format=json"];
  const child = spawn(process.execPath, command, { stdio: ["ignore", "pipe", "pipe"] });
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
  try {
    const { findings, run } = JSON.parse(stdout);
    const error = run.state === "ready" ? null : (run.error ?? run.state);
    return { findings, error, requests: run.model_requests, tokens: run.tokens, usd: run.cost_usd };
  } catch {
    return { findings: [], error: stderr.trim().split("\n").at(-1) || "No report", requests: 0, tokens: 0, usd: null };
  }
}

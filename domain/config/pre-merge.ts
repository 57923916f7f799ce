import type { RepositoryConfig } from "./schema.ts";

export interface PreMergeCheck {
  name: string;
  mode: "warning" | "error";
  instructions: string;
}

export interface CheckJudgement {
  name: string;
  passed: boolean;
  reason: string;
}

/** `passed` is null when the agent gave no judgement. `reason` is plain text. */
export interface PreMergeResult extends Pick<PreMergeCheck, "name" | "mode"> {
  passed: boolean | null;
  reason: string;
}

const TITLE = "The title says, briefly and truly, what the change does.";
const DESCRIPTION = "The description says what the change does and why, and agrees with the diff.";

export function preMergeChecks(config: RepositoryConfig): PreMergeCheck[] {
  const { title, description, custom_checks } = config.pre_merge_checks;
  const textCheck = (name: string, check: typeof title, usual: string) =>
    check && { name, mode: check.mode, instructions: check.requirements ?? usual };
  return [
    textCheck("Title", title, TITLE),
    textCheck("Description", description, DESCRIPTION),
    ...custom_checks,
  ].flatMap((check) => (check && check.mode !== "off" ? [{ ...check, mode: check.mode }] : []));
}

function checkKey(name: string): string {
  return name.trim().replace(/\s+/g, " ").toLowerCase();
}

/** One failure fails a check. Checks that share a name each need a judgement. */
export function preMergeResults(checks: PreMergeCheck[], judgements: CheckJudgement[]): PreMergeResult[] {
  return checks.map(({ name, mode }) => {
    const given = judgements.filter((judgement) => checkKey(judgement.name) === checkKey(name));
    const judgement =
      given.find(({ passed }) => !passed) ??
      given[checks.filter((other) => checkKey(other.name) === checkKey(name)).length - 1];
    return { name, mode, passed: judgement?.passed ?? null, reason: judgement?.reason ?? "It was not judged." };
  });
}

export function failedPreMerge(results: PreMergeResult[]): PreMergeResult[] {
  return results.filter(({ mode, passed }) => mode === "error" && passed !== true);
}

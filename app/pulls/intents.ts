import { fullName, type RepositoryName } from "../../domain/links.ts";
import { MAX_REVIEW_INSTRUCTIONS, type RunDenial, type RunIntent } from "../../domain/pull/intent.ts";
import { isEmpty, nothingToMerge, pullClosed } from "../../domain/pull/policy.ts";
import type { Db } from "../../infra/db/database.ts";
import { listFindings } from "../../infra/db/findings.ts";
import type { PullTarget } from "../../infra/db/pulls.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";

const denial = (status: 422, code: string, message: string): RunDenial => ({
  status,
  code,
  title: message,
  message,
});

export function notEnabled(repository: RepositoryName): RunDenial {
  const message = `Agent review isn't turned on for ${fullName(repository)}. An admin can turn it on in its settings.`;
  return denial(422, "not_enabled", message);
}

export function noAgent(job: "fix" | "answer" | "audit" | "follow instructions"): RunDenial {
  return denial(422, "no_agent", `The static runtime cannot ${job}. Choose another in the settings.`);
}

function denialOfInstructions({ settings }: Repository, instructions = ""): RunDenial | null {
  if (instructions !== "" && settings?.runtime === "static") return noAgent("follow instructions");
  if (instructions.length <= MAX_REVIEW_INSTRUCTIONS) return null;
  const limit = MAX_REVIEW_INSTRUCTIONS.toLocaleString("en-US");
  const message = `A review takes at most ${limit} characters of instructions, with those of a review under way. Shorten them, or wait for it to end.`;
  return denial(422, "instructions_too_long", message);
}

/** Why a request makes no sense as things stand, if it does not. */
export async function denialOfIntent(
  db: Db,
  { repository, pull }: PullTarget,
  intent: RunIntent,
): Promise<RunDenial | null> {
  if (!repository.enabled) return notEnabled(repository);
  if (pull.state === "closed") return pullClosed(pull);
  if (intent.kind === "review" && isEmpty(pull)) return denial(422, "nothing_to_merge", nothingToMerge(pull).message);
  if (intent.kind === "review") return denialOfInstructions(repository, intent.instructions);
  if (intent.kind === "fix" && pull.isFork)
    return denial(422, "fork", "Assay cannot push to a fork. Apply the suggestions in its comments instead.");
  if (repository.settings?.runtime === "static") return noAgent(intent.kind);
  if (intent.kind === "answer") return null;
  const open = (await listFindings(db, pull.id)).filter(({ state }) => state === "open").map(({ id }) => id);
  const unknown = intent.findings?.find((id) => !open.includes(id));
  if (unknown && !intent.taskId) {
    return denial(422, "unknown_finding", `${unknown} is not an open finding. Open now: ${open.join(", ") || "none"}.`);
  }
  if (open.length > 0 || intent.instructions?.trim() || intent.comments?.length) return null;
  return denial(422, "nothing_to_fix", "No finding is open. Give instructions that say what to change.");
}

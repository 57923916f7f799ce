import { changePull } from "../../app/pulls/change-pull.ts";
import type { Services } from "../../app/services.ts";
import { taskLink } from "../../domain/commands/replies.ts";
import { plainText } from "../../domain/markdown/text.ts";
import type { RunIntent } from "../../domain/pull/intent.ts";
import { addIntent, findIntent } from "../../infra/db/intents.ts";
import type { PullTarget } from "../../infra/db/pulls.ts";
import type { CommandRow } from "../../infra/db/schema/hosted.ts";

/** The command waits for the workflow to answer its intent. */
export const PENDING = Symbol("pending");
export type Reply = string | null | typeof PENDING;

export const WRITE_TESTS: RunIntent = {
  kind: "fix",
  findings: [],
  instructions:
    "Write tests for the change in this pull request, with the test tools and the style that the repository already uses. " +
    "Cover its edge cases. Change no code but tests.",
};

/** The intent takes the command's id, so a command starts one run however often this is repeated. */
export async function requestRun(
  { db, config }: Services,
  { repository, pull }: PullTarget,
  { id, by, isClick }: CommandRow,
  intent: RunIntent,
): Promise<Reply> {
  const stored = await findIntent(db, id);
  // No signal: the workflow looks again after each round of commands.
  if (!stored) await changePull({ db }, pull.id, (tx) => addIntent(tx, { id, pullId: pull.id, by, intent }));
  if (!stored?.answer) return PENDING;
  if ("denied" in stored.answer) return plainText(stored.answer.denied.message);
  const link = taskLink(config.publicUrl, repository, stored.answer.started.taskNumber);
  if (intent.kind === "fix" && repository.settings?.fix_approval && !pull.fixesApprovedBy)
    return `Working on it. The patch will wait for approval in ${link}.`;
  return isClick ? null : `${intent.kind === "review" ? "Reviewing" : "Working on it"}: ${link}.`;
}

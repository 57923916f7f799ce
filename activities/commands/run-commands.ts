import { eq } from "drizzle-orm";
import { changePull } from "../../app/pulls/change-pull.ts";
import { addIntent } from "../../app/pulls/requests.ts";
import type { Services } from "../../app/services.ts";
import { taskLink } from "../../domain/commands/replies.ts";
import { plainText } from "../../domain/markdown/text.ts";
import type { RunIntent } from "../../domain/pull/intent.ts";
import type { PullTarget } from "../../infra/db/pulls.ts";
import type { CommandRow } from "../../infra/db/schema/hosted.ts";
import { intents } from "../../infra/db/schema/intents.ts";

/** The command waits for the workflow to answer its ask. */
export const ASKED = Symbol("asked");
export type Reply = string | null | typeof ASKED;

export const WRITE_TESTS: RunIntent = {
  kind: "fix",
  findings: [],
  instructions:
    "Write tests for the change in this pull request, with the test tools and the style that the repository already uses. " +
    "Cover its edge cases. Change no code but tests.",
};

/** The ask takes the command's id, so a command starts one run however often this is repeated. */
export async function askForRun(
  { db, config }: Services,
  { repository, pull }: PullTarget,
  { id, by, isClick }: CommandRow,
  intent: RunIntent,
): Promise<Reply> {
  const [ask] = await db.select().from(intents).where(eq(intents.id, id));
  if (!ask) await changePull({ db }, pull.id, (tx) => addIntent(tx, { id, pullId: pull.id, by, intent }));
  if (!ask?.answer) return ASKED;
  if ("denied" in ask.answer) return plainText(ask.answer.denied.message);
  const link = taskLink(config.publicUrl, repository, ask.answer.started.taskNumber);
  if (intent.kind === "fix" && repository.settings?.fix_approval && !pull.fixesApprovedBy)
    return `Working on it. The patch will wait for approval in ${link}.`;
  return isClick ? null : `${intent.kind === "review" ? "Reviewing" : "Working on it"}: ${link}.`;
}

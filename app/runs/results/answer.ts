import { plainText } from "../../../domain/markdown/text.ts";
import type { JailOutcome } from "../../../domain/review/outcome.ts";
import type { Ending } from "../../../domain/run.ts";
import { paragraphs } from "../../../domain/wording.ts";
import type { Db } from "../../../infra/db/database.ts";
import { addReply } from "../../../infra/db/postings.ts";
import { findOutcome } from "../../../infra/db/run-data.ts";
import { getRunScope } from "../../../infra/db/runs.ts";
import { endRun, type RunEnd } from "../../pulls/cancel-runs.ts";

export function noAnswer(cause: string): string {
  return plainText(`No answer was given. ${cause}`);
}

/** Replies in the question's thread, with the answer or with why there is none. */
export async function saveAnswerResult(tx: Db, runId: string, ending: Ending): Promise<void> {
  await endRun(tx, await getRunScope(tx, runId), endOf(ending, await findOutcome(tx, runId, "answer")));
  const { question, failure, summary, config } = (await getRunScope(tx, runId)).run;
  if (!question) return;
  const signature = config.payer ? plainText(`Answered using ${config.payer}'s model key.`) : "";
  const body = failure ? noAnswer(failure.message) : paragraphs(summary ?? "", signature);
  await addReply(tx, question.commentId, { body });
}

function endOf(ending: Ending, outcome: JailOutcome | undefined): RunEnd {
  if (outcome && "reply" in outcome) return { state: "ready", summary: outcome.reply };
  if (outcome && "failure" in outcome) return { state: "failed", failure: outcome.failure };
  if (ending.kind === "faulted")
    return { state: "failed", failure: { title: "The agent could not run", message: ending.message } };
  return { state: "cancelled", failure: { title: "Cancelled", message: "The run was cancelled." } };
}

import { plainText } from "../../domain/markdown/text.ts";
import { paragraphs } from "../../domain/wording.ts";
import type { Db } from "../../infra/db/database.ts";
import { addReply } from "../../infra/db/postings.ts";
import { getRunScope } from "../../infra/db/runs.ts";

export function noAnswer(cause: string): string {
  return plainText(`No answer was given. ${cause}`);
}

/** Posts how an answer's run ended. Call it once, under the pull request's lock. Other runs have no thread to tell. */
export async function tellThread(tx: Db, runId: string): Promise<void> {
  const { question, failure, summary, config } = (await getRunScope(tx, runId)).run;
  if (!question) return;
  const signature = config.payer ? plainText(`Answered using ${config.payer}'s model key.`) : "";
  const body = failure ? noAnswer(failure.message) : paragraphs(summary ?? "", signature);
  await addReply(tx, question.commentId, { body });
}

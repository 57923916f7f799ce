import type { Services } from "../../app/services.ts";
import type { Finding } from "../../domain/findings/types.ts";
import type { PullTarget } from "../../infra/db/pulls.ts";
import type { CommandRow } from "../../infra/db/schema/hosted.ts";
import { ASKED, askForRun, type Reply } from "./run-commands.ts";

export interface Mention extends PullTarget {
  row: CommandRow;
  finding: Finding;
  /** The whole comment. */
  text: string;
}

/** A writer mentioned us in a finding's thread, and gave no command. The run, or its refusal, makes the one reply. */
export async function onQuestion(services: Services, { row, finding, text, ...target }: Mention): Promise<Reply> {
  const { id, commentId } = finding;
  if (!commentId) return null;
  const reply = await askForRun(services, target, row, { kind: "answer", finding: id, commentId, text });
  return reply === ASKED ? ASKED : null;
}

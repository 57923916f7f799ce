import { parseCommand } from "../../domain/commands/parse.ts";
import { Problem } from "../../domain/errors.ts";
import { cleanMarkdown } from "../../domain/markdown/clean.ts";
import { DEFAULT_AGENT } from "../../domain/settings.ts";
import type { Db } from "../../infra/db/database.ts";
import { addIntent } from "../../infra/db/intents.ts";
import { addReply } from "../../infra/db/postings.ts";
import { type PullTarget, withPullLocked } from "../../infra/db/pulls.ts";
import type { Comment } from "../../infra/db/schema/postings.ts";
import type { Services } from "../services.ts";
import { changePull } from "./change-pull.ts";
import { getFinding } from "./finding-state.ts";

/** Adds a writer's reply to a finding's thread in a plain git repository. One that mentions the agent asks for an answer. */
export async function replyToFinding(
  services: Services,
  target: PullTarget,
  findingId: string,
  { by, text }: { by: string; text: string },
): Promise<{ comment: Comment; isQuestion: boolean }> {
  const { repository, pull } = target;
  if (repository.forge !== "git")
    throw new Problem(409, "hosted_repository", "This repository's threads are on its forge. Reply there.");
  const isQuestion = parseCommand(text, [repository.settings?.agent ?? DEFAULT_AGENT]) !== null;
  const body = cleanMarkdown(text);
  const save = async (tx: Db) => {
    const { id, commentId } = await getFinding(tx, pull, findingId);
    if (!commentId) throw new Problem(409, "no_thread", `${id} is in the review's body, so it has no thread.`);
    if (isQuestion)
      await addIntent(tx, { pullId: pull.id, by, intent: { kind: "answer", finding: id, commentId, text } });
    return addReply(tx, commentId, { body, agent: by });
  };
  const comment = await (isQuestion ? changePull(services, pull.id, save) : withPullLocked(services.db, pull.id, save));
  return { comment, isQuestion };
}

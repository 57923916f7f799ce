import { getForgeContext } from "../../app/connections.ts";
import { changePull } from "../../app/pulls/change-pull.ts";
import type { Services } from "../../app/services.ts";
import type { FixCommand } from "../../domain/commands/command.ts";
import { taskLink, withheldText } from "../../domain/commands/replies.ts";
import { threadForFix } from "../../domain/commands/thread.ts";
import type { Finding } from "../../domain/findings/types.ts";
import { findBlocker } from "../../domain/fix/queue.ts";
import { plainText } from "../../domain/markdown/text.ts";
import { fixIntentOf, type RunIntent } from "../../domain/pull/intent.ts";
import { overrideWarning } from "../../domain/pull/shown-check.ts";
import { paragraphs } from "../../domain/wording.ts";
import { findCheck } from "../../infra/db/checks.ts";
import type { Db } from "../../infra/db/database.ts";
import { listActiveFixes } from "../../infra/db/fixes.ts";
import { addIntent, findIntent } from "../../infra/db/intents.ts";
import type { PullTarget } from "../../infra/db/pulls.ts";
import type { CommandRow } from "../../infra/db/schema/hosted.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";
import { readThread } from "./read-thread.ts";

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

/** The intent takes the command's id, so a command starts one run however often it is executed. */
export async function submitIntent(db: Db, pull: Pull, { id, by }: CommandRow, intent: RunIntent): Promise<Reply> {
  // No signal: the workflow looks again after each round of commands.
  await changePull({ db }, pull.id, (tx) => addIntent(tx, { id, pullId: pull.id, by, intent }));
  return PENDING;
}

/** Asks for a review or a fix, and once the workflow has answered, says what came of it. */
export async function requestRun(
  services: Services,
  { repository, pull }: PullTarget,
  row: CommandRow,
  makeIntent: () => RunIntent | Promise<RunIntent>,
): Promise<Reply> {
  const { db, config } = services;
  const stored = await findIntent(db, row.id);
  if (!stored) return submitIntent(db, pull, row, await makeIntent());
  const { intent, answer } = stored;
  if (!answer) return PENDING;
  if ("denied" in answer) return plainText(answer.denied.message);
  const link = taskLink(config.publicUrl, repository, answer.started.taskNumber);
  const withheld = intent.kind === "fix" ? withheldText(intent.thread?.withheld) : undefined;
  const queued = intent.kind === "fix" && (await queuedText(services, repository, row.id));
  if (intent.kind === "fix" && repository.settings?.fix_approval && !pull.fixesApprovedBy)
    return paragraphs(
      `Working on it. The patch will wait for approval in ${link}. Decide it there, or here with \`approve\` or \`reject REASON\`.`,
      queued,
      withheld,
    );
  if (row.isClick && !queued) return null;
  if (intent.kind !== "review") return paragraphs(`Working on it: ${link}.`, queued, withheld);
  const override = (await findCheck(db, pull.id, pull.headSha))?.override;
  return paragraphs(
    `Reviewing${intent.instructions ? ", with your instructions" : ""}: ${link}.`,
    override && plainText(overrideWarning(override)),
  );
}

async function queuedText({ db, config }: Services, repository: PullTarget["repository"], runId: string) {
  const active = await listActiveFixes(db, repository.id);
  const fix = active.find(({ run }) => run.id === runId && run.state === "queued");
  const ahead = fix && findBlocker(fix, active);
  if (!ahead) return undefined;
  return `It starts once the fix in ${taskLink(config.publicUrl, repository, ahead.task.number)} is pushed or has ended, and spends nothing until then.`;
}

/** A fix is given its thread. In the conversation it gets one only where its words may point back at what was said. */
export function requestFix(
  services: Services,
  target: PullTarget,
  row: CommandRow,
  command: FixCommand,
  inThread: Finding | undefined,
): Promise<Reply> {
  return requestRun(services, target, row, async () => {
    const needsThread = row.threadId !== null || command.instructions !== undefined || command.about === "this";
    const read = needsThread ? await readThread(await getForgeContext(services, target.repository), row) : undefined;
    return fixIntentOf(command, inThread?.id, read && threadForFix(read.place, read.listed, row));
  });
}

import { commitCheck } from "../../app/pulls/commit-check.ts";
import { forgeOf } from "../../app/pulls/forge-of.ts";
import { overrideCheck } from "../../app/pulls/override.ts";
import { quotaStatus } from "../../app/quota/client.ts";
import type { Services } from "../../app/services.ts";
import { allows } from "../../domain/access.ts";
import { helpText, statusText } from "../../domain/commands/replies.ts";
import { Problem } from "../../domain/errors.ts";
import { codeBlock, plainText } from "../../domain/markdown/text.ts";
import { DEFAULT_AGENT } from "../../domain/settings.ts";
import { shortSha } from "../../domain/wording.ts";
import { isPausedByCommand, listCommandsInState, updateCommand } from "../../infra/db/commands.ts";
import { findFindingByThread } from "../../infra/db/findings.ts";
import { addRemembered } from "../../infra/db/learnings.ts";
import { getPullTarget, type PullTarget, updatePull } from "../../infra/db/pulls.ts";
import type { CommandRow } from "../../infra/db/schema/hosted.ts";
import { dismiss, resolve } from "./finding-commands.ts";
import { decidePatch } from "./patch-commands.ts";
import { ask } from "./question-commands.ts";
import { PENDING, type Reply, requestFix, requestRun, WRITE_TESTS } from "./run-commands.ts";

/**
 * Executes a pull request's new commands in the order written. It stops at one that requests a run, until the workflow
 * has answered. Its name is an activity type, which histories record.
 */
export async function obeyCommands(services: Services, pullId: string): Promise<void> {
  const { db } = services;
  for (const row of await listCommandsInState(db, (await getPullTarget(db, pullId)).pull, "new")) {
    const target = await getPullTarget(db, pullId);
    // A command may have waited, and its writer may have lost access since it was read.
    const permission = await (await forgeOf(services, target.repository)).permissionOf(row.by);
    if (!allows(permission, "write")) {
      await updateCommand(db, row.id, { command: null, state: "done" });
      continue;
    }
    const reply = await executeCommand(services, target, {
      ...row,
      byAdmin: row.byAdmin && permission === "admin",
    }).catch((error) => {
      if (error instanceof Problem) return plainText(error.message);
      throw error;
    });
    if (reply === PENDING) return;
    await updateCommand(db, row.id, { reply, state: reply === null ? "done" : "answered" });
  }
}

/** Executes one writer's command, and returns its reply. That is null only for a click, a reply with no mention, or where another step replies. */
async function executeCommand(services: Services, target: PullTarget, row: CommandRow): Promise<Reply> {
  const { db } = services;
  const { command } = row;
  if (!command) return null;
  const help = helpText(target.repository.settings?.agent ?? DEFAULT_AGENT);
  const inThread = row.threadId === null ? undefined : await findFindingByThread(db, target.pull.id, row.threadId);
  switch (command.name) {
    case "review": {
      const { full, instructions } = command;
      return requestRun(services, target, row, () => ({ kind: "review", incremental: !full, instructions }));
    }
    case "fix":
      return requestFix(services, target, row, command, inThread);
    case "generate tests":
      return requestRun(services, target, row, () => WRITE_TESTS);
    case "approve":
    case "reject":
      return decidePatch(services, target, row, command);
    case "remember":
      return remember(services, target, row, command.text);
    case "dismiss":
      return dismiss(services, target, row, { ...command, inThread });
    case "resolve":
      return resolve(services, target, row, inThread);
    case "thread resolved":
      return inThread?.state === "open" && target.pull.state === "open"
        ? resolve(services, target, row, inThread)
        : null;
    case "override":
      return override(services, target, row, command.reason);
    case "pause":
    case "resume":
      await updatePull(db, target.pull.id, { paused: await isPausedByCommand(db, target.pull) });
      return command.name === "pause" ? "Paused automatic reviews and fixes. `resume` starts them again." : "Resumed.";
    case "status":
      return status(services, target);
    case "help":
      return help;
    case "ignore":
      return "`ignore` counts only in the description. In a comment, `pause` stops automatic reviews.";
    case "thanks":
      return "You're welcome.";
    case "edited":
      return `Nothing was done: this comment was edited, so its \`${command.was}\` may not be its author's. Write it in a new comment.`;
    case "question":
      return command.isBare && row.threadId === null ? help : ask(services, target, row, command, inThread);
  }
}

async function remember({ db }: Services, { pull }: PullTarget, { id, by }: CommandRow, text: string): Promise<string> {
  if (text === "") return "Say what to remember: `remember that amounts are in cents`.";
  await addRemembered(db, pull, { id, by, text });
  return `Later reviews of this repository will be told:\n\n${codeBlock(text, "text")}\n\nAn admin can delete it under Learnings, in the review settings.`;
}

async function override(services: Services, target: PullTarget, row: CommandRow, reason: string): Promise<string> {
  if (!row.byAdmin) return "Only an admin of the repository may override the check.";
  if (reason === "") return "Give a reason: `override REASON`.";
  // `writtenAt` is cut to its second.
  const askedAt = new Date(row.writtenAt.getTime() + 1000);
  await overrideCheck(services, target, { by: row.by, reason, askedAt });
  return `The check on ${shortSha(target.pull.headSha)} is overridden.`;
}

async function status(services: Services, { repository, pull }: PullTarget): Promise<string> {
  const settings = repository.enabled ? repository.settings : null;
  return statusText({
    settings,
    paused: pull.paused,
    pullNumber: pull.number,
    checkTitle: (await commitCheck(services.db, repository, pull.headSha))?.output.title ?? null,
    quota: settings && (await quotaStatus(services, repository)),
  });
}

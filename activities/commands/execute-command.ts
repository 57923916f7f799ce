import { commitCheck } from "../../app/pulls/commit-check.ts";
import { overrideCheck } from "../../app/pulls/override.ts";
import { quotaStatus } from "../../app/quota/client.ts";
import type { Services } from "../../app/services.ts";
import { helpText, statusText } from "../../domain/commands/replies.ts";
import { DEFAULT_AGENT } from "../../domain/settings.ts";
import { shortSha } from "../../domain/wording.ts";
import { isLastWordPause } from "../../infra/db/commands.ts";
import { type PullTarget, updatePull } from "../../infra/db/pulls.ts";
import type { CommandRow } from "../../infra/db/schema/hosted.ts";
import { dismiss, findingOfThread, resolve } from "./finding-commands.ts";
import { onQuestion } from "./on-question.ts";
import { askForRun, type Reply, WRITE_TESTS } from "./run-commands.ts";

/** Carries out one writer's command, and returns its reply. */
export async function executeCommand(services: Services, target: PullTarget, row: CommandRow): Promise<Reply> {
  const { db } = services;
  const { command } = row;
  if (!command) return null;
  const help = helpText(target.repository.settings?.agent ?? DEFAULT_AGENT);
  const inThread = await findingOfThread(db, target.pull.id, row.threadId);
  switch (command.name) {
    case "review":
      return askForRun(services, target, row, { kind: "review", incremental: !command.full });
    case "fix": {
      const findings = command.findings.length > 0 ? command.findings : inThread && [inThread.id];
      const delivery = command.inNewPull ? "pull_request" : undefined;
      return askForRun(services, target, row, { kind: "fix", findings, delivery });
    }
    case "generate tests":
      return askForRun(services, target, row, WRITE_TESTS);
    case "dismiss":
      return dismiss(services, target, row, { ...command, inThread });
    case "resolve":
      return resolve(services, target, row, inThread);
    case "thread resolved":
      return inThread?.state === "open" ? resolve(services, target, row, inThread) : null;
    case "override":
      return override(services, target, row, command.reason);
    case "pause":
    case "resume":
      await updatePull(db, target.pull.id, { paused: await isLastWordPause(db, target.pull) });
      return command.name === "pause" ? "Paused automatic reviews and fixes. `resume` starts them again." : "Resumed.";
    case "status":
      return status(services, target);
    case "help":
      return help;
    case "question":
      if (inThread) return onQuestion(services, { ...target, row, finding: inThread, text: command.text });
      return command.isAddressed ? help : null;
  }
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

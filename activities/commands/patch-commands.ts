import { alreadyDecided, decideFix } from "../../app/pulls/decide.ts";
import type { Services } from "../../app/services.ts";
import type { DecisionCommand } from "../../domain/commands/command.ts";
import { taskLink } from "../../domain/commands/replies.ts";
import { listFixRuns } from "../../infra/db/fixes.ts";
import type { PullTarget } from "../../infra/db/pulls.ts";
import type { CommandRow } from "../../infra/db/schema/hosted.ts";

/** Decides the patch that was waiting when the command was written, and never a later one, which its writer has not seen. */
export async function decidePatch(
  services: Services,
  { repository, pull }: PullTarget,
  { id, by, writtenAt }: CommandRow,
  { name, task: number, reason }: DecisionCommand,
): Promise<string> {
  const link = (task: { number: number }) => taskLink(services.config.publicUrl, repository, task.number);
  const fixes = await listFixRuns(services.db, pull.id);
  // An earlier attempt may have decided, and died before it could say so.
  let chosen = fixes.find(({ run }) => run.decision?.commandId === id);
  if (!chosen) {
    const waiting = fixes.filter(({ run, task }) => run.state === "waiting" && (number ?? task.number) === task.number);
    [chosen] = waiting;
    if (!chosen) return `No patch ${number === null ? "" : `of task ${number} `}is waiting for approval here.`;
    if (waiting.length > 1) {
      const links = waiting.map(({ task }) => link(task)).join(", ");
      return `Several patches are waiting: ${links}. Name one, as in \`${name} task ${chosen.task.number}\`.`;
    }
    // `writtenAt` is cut to its second.
    if ((chosen.run.waitingSince?.getTime() ?? 0) > writtenAt.getTime() + 1000)
      return `Nothing was decided: the patch in ${link(chosen.task)} came after this was written. Look at it, then ask again.`;
  }
  const approved = name === "approve";
  const first = await decideFix(services, chosen.run.id, {
    approved,
    feedback: reason,
    scope: "once",
    by,
    commandId: id,
  });
  if (first.by !== by) throw alreadyDecided(first);
  if (approved) return `Approved the patch in ${link(chosen.task)}.`;
  return `Rejected the patch in ${link(chosen.task)}.${reason === "" ? "" : " Your reason goes to another attempt."}`;
}

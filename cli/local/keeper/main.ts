// The keeper: a process that runs a home's local reviews, and holds the servers and a worker between them.
import { closeSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "../../../domain/errors.ts";
import type { Report } from "../../../domain/report.ts";
import { LocalRepository } from "../../../infra/git/local-repository.ts";
import { Mirror } from "../../../infra/git/mirror.ts";
import { removeKeptWorkspaces } from "../../../infra/jail/bubblewrap/workspace.ts";
import { openJail } from "../../../infra/jail/open-jail.ts";
import { inodeOf, readIfPresent } from "../../../infra/system/files.ts";
import { assayHome } from "../../../infra/system/home.ts";
import { interruption } from "../../interruption.ts";
import type { Progress } from "../../progress.ts";
import { withScratchStack } from "../../with-scratch-stack.ts";
import { Commands } from "./commands.ts";
import { FIRST_COMMAND_FD, FOLDER_FD, type Job, type Outcome } from "./protocol.ts";
import { KEEPER_FOLDER } from "./settings.ts";

const HOME_CHECK_MS = 500;
const CLOSE_ON_EXEC = 0o2000000;

/** A shell may have left the command more descriptors, such as a pipe or a lock. Node's own are closed on exec. */
function closeInheritedDescriptors(): void {
  for (const fd of readdirSync("/proc/self/fd").map(Number)) {
    const flags = /^flags:\s+(\d+)/m.exec(readIfPresent(`/proc/self/fdinfo/${fd}`) ?? "")?.[1];
    if (fd > FIRST_COMMAND_FD && flags && !(Number.parseInt(flags, 8) & CLOSE_ON_EXEC)) closeSync(fd);
  }
}

function withClasses({ change }: Job): Job["change"] {
  const source = Object.setPrototypeOf(change.source, LocalRepository.prototype);
  return { ...change, source, mirror: new Mirror(change.mirror.folder) };
}

/** Reviews until the keeper should end. Returns the report that is still to be delivered, if there is one. */
async function serve(): Promise<Report | null> {
  const { signal } = ending;
  const progress = new Proxy({} as Progress, {
    get:
      (_, call: keyof Progress) =>
      (...args: unknown[]) =>
        void commands.tell({ call, args }),
  });
  let job = await commands.first();
  if (!job) return null;
  return withScratchStack(
    { progress, signal },
    () => import("../pipeline.ts"),
    ({ runPipeline, withLocalWorker }, stack, firstJail) =>
      withLocalWorker(stack, async (worker) => {
        for (let jail = firstJail; job; ) {
          const { idleSeconds } = job;
          const report = await runPipeline({ ...withClasses(job), progress, signal }, worker, jail);
          if (signal.aborted || !stack.isPrivate || !worker.isIdle) return report;
          removeKeptWorkspaces();
          commands.finish({ report });
          // The command's keys are not kept during the wait.
          job = null;
          job = await commands.next(idleSeconds);
          if (!job) break;
          // A jail has its command's settings and toolchains.
          jail = await openJail(progress.line, process.env, signal);
          await jail.removeOrphans();
        }
        return null;
      }),
  );
}

closeInheritedDescriptors();
const ending = new AbortController();
const commands = new Commands(ending);
const interrupted = interruption();
interrupted.addEventListener("abort", () => ending.abort(interrupted.reason));

const folder = join(assayHome(), ...KEEPER_FOLDER);
setInterval(() => inodeOf(folder) === inodeOf(`/proc/self/fd/${FOLDER_FD}`) || process.exit(), HOME_CHECK_MS);

const outcome = await serve().then(
  (report): Outcome | null => report && { report },
  (error): Outcome => ({ error: messageOf(error), isUserError: error instanceof UserError }),
);
if (outcome) await commands.tell(outcome);
process.exit();

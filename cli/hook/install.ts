import { existsSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { shellQuote } from "../../domain/environment/shell-quote.ts";
import { messageOf, UserError } from "../../domain/errors.ts";
import { withoutControls } from "../../domain/markdown/characters.ts";
import { UPSTREAM_VARIABLES } from "../../domain/providers.ts";
import { LocalRepository } from "../../infra/git/local-repository.ts";
import { orElse, replaceFile } from "../../infra/system/files.ts";
import { modelAccess } from "../local/model-access.ts";
import { describeFinding } from "./dismiss.ts";
import { assayCommand, hookFile, LAUNCHER, ownHooksFolder } from "./files.ts";
import { addToHooksFolder, isHookedIn, removeFromHooksFolder } from "./in-hooks-folder.ts";
import { launcherScript, typedFlags } from "./launcher.ts";
import { addLefthookJob, isLefthookJob, isLefthookScript, removeLefthookJob } from "./lefthook.ts";
import { readMemory } from "./memory-file.ts";
import type { HookOptions } from "./options.ts";
import { findHooksPath, overrideHooksPath, restoreHooksPath, topFolder } from "./over-hooks-path.ts";

/** Lets the flags be checked where no key is set. Nothing is sent. */
const ANY_PROVIDER = Object.fromEntries(Object.values(UPSTREAM_VARIABLES).map((name) => [name, "http://localhost"]));

const say = (...lines: string[]) =>
  void process.stdout.write(lines.map((line) => `${withoutControls(line)}\n`).join(""));

export async function install(path: string, command: Command): Promise<void> {
  const options = command.opts<HookOptions>();
  if (options.refusal) throw new UserError(options.refusal);
  const flags = typedFlags(command);
  const source = await LocalRepository.open(resolve(path));
  if (options.base !== undefined) await source.getCommit(options.base, "--base");
  await modelAccess(options, ANY_PROVIDER);
  const keyNotes = await modelAccess(options, process.env).then(
    () => [],
    (error) => [`Pushes from this shell would be stopped: ${messageOf(error)}`],
  );

  const notes = await withWriteErrors(async () => {
    const leftovers = await disconnect(source);
    mkdirSync(hookFile(source), { recursive: true });
    replaceFile(hookFile(source, LAUNCHER), launcherScript(flags));
    return [...leftovers, ...(await connect(source))];
  });
  if (!(await isConnected(source))) {
    await disconnect(source);
    const where = '"git config --show-origin core.hooksPath" says where';
    throw new UserError(`This work tree has a core.hooksPath of its own (${where}). Unset it, and try again.`);
  }
  const withFlags = flags.length > 0 ? `, with ${flags.map(shellQuote).join(" ")}` : "";
  say(`Installed the pre-push hook. Each push from this clone is now reviewed${withFlags}.`, ...notes, ...keyNotes);
}

export async function uninstall(path: string): Promise<void> {
  const source = await LocalRepository.open(resolve(path));
  const wasInstalled = existsSync(hookFile(source)) || (await isConnected(source));
  await withWriteErrors(async () => {
    const notes = await disconnect(source);
    rmSync(hookFile(source), { recursive: true, force: true });
    say(wasInstalled ? "Removed the pre-push hook." : "The hook is not installed here.", ...notes);
  });
}

/** Returns the exit code. */
export async function status(path: string): Promise<number> {
  const source = await LocalRepository.open(resolve(path));
  const isInstalled = existsSync(hookFile(source, LAUNCHER));
  const isOn = isInstalled && (await isConnected(source));
  const cause = isInstalled ? "Another program has taken the hook's place" : "The hook is not installed";
  say(
    isOn
      ? `Each push is reviewed, by ${hookFile(source, LAUNCHER)}.`
      : `${cause}, so pushes are not reviewed. Run: ${assayCommand()} hook install`,
    ...readMemory(source).dismissals.map(
      ({ finding, reason }) => `Dismissed ${describeFinding(finding)}${reason && ` (${reason})`}`,
    ),
  );
  return isOn ? 0 : 1;
}

async function connect(source: LocalRepository): Promise<string[]> {
  const own = ownHooksFolder(source);
  const isLink = orElse(() => lstatSync(own).isSymbolicLink(), false);
  const theirs = (await findHooksPath(source)) ?? (isLink ? own : null);
  if (theirs) return overrideHooksPath(source, theirs);
  const notes = isLefthookScript(join(own, "pre-push")) ? await addLefthookJob(source) : [];
  return [...addToHooksFolder(source), ...notes];
}

async function disconnect(source: LocalRepository): Promise<string[]> {
  const notes = await restoreHooksPath(source);
  await removeLefthookJob(source);
  return [...notes, ...removeFromHooksFolder(source)];
}

async function isConnected(source: LocalRepository): Promise<boolean> {
  const folder = await findHooksPath(source);
  if (folder) return isHookedIn(folder);
  return isHookedIn(ownHooksFolder(source)) || isLefthookJob(source, await topFolder(source));
}

function withWriteErrors<T>(work: () => Promise<T>): Promise<T> {
  return work().catch((error) => {
    throw new UserError(`The git folder could not be changed (${messageOf(error)}). Mend that, and try again.`);
  });
}

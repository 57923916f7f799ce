import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf, UserError } from "../domain/errors.ts";
import { variable } from "../infra/config/read-config.ts";
import { backUp } from "../infra/stack/backup/back-up.ts";
import { MASTER_KEY, TEMPORAL_DATABASE } from "../infra/stack/backup/layout.ts";
import { restore } from "../infra/stack/backup/restore.ts";
import { assayHome } from "../infra/system/home.ts";
import { interruption } from "./interruption.ts";

const ADVICE: Record<string, string> = {
  EACCES: "Run this as the home's own user or as root, with a file in a folder that they can use.",
  ENOSPC: "Free some space, and try again.",
};

/** Runs a step on the home. If it fails, the message starts with `failure` and ends with the fix. */
async function onHome<T>(failure: string, step: (home: string, signal: AbortSignal) => Promise<T>): Promise<T> {
  const signal = interruption();
  try {
    if (variable(process.env, "DATABASE_URL")) {
      throw new UserError(
        "DATABASE_URL is set, so the data is in an outside PostgreSQL and not in the home. " +
          "Use pg_dump and pg_restore on that, or unset DATABASE_URL if it is another program's.",
      );
    }
    return await step(assayHome(), signal);
  } catch (error) {
    signal.throwIfAborted();
    const advice = ADVICE[(error as NodeJS.ErrnoException).code ?? ""];
    throw new UserError(`${failure} ${messageOf(error)}${advice ? `. ${advice}` : ""}`);
  }
}

/** Says what the home, and so its backup, does not hold. */
function noteWhatIsElsewhere(): void {
  const isElsewhere = (name: string, path: string) =>
    variable(process.env, name) || !existsSync(join(assayHome(), path));
  if (isElsewhere("ASSAY_MASTER_KEY", MASTER_KEY)) {
    process.stderr.write(
      "The key in ASSAY_MASTER_KEY is not in the archive. Keep it: the data is useless without it.\n",
    );
  }
  if (isElsewhere("TEMPORAL_ADDRESS", TEMPORAL_DATABASE)) {
    process.stderr.write("The data of an outside Temporal is not in the archive. Without it, runs under way fail.\n");
  }
}

export async function backupCommand(path: string): Promise<void> {
  const file = resolve(path);
  await onHome("No backup was made.", (home, signal) => backUp(home, file, signal));
  process.stdout.write(`Backed up ${assayHome()} to ${file}. Keep it as safe as the keys that it holds.\n`);
  noteWhatIsElsewhere();
}

export async function restoreCommand(path: string): Promise<void> {
  const file = resolve(path);
  const { madeAt } = await onHome(`${file} was not restored.`, (home, signal) => restore(home, file, signal));
  process.stdout.write(`Restored the backup of ${madeAt} into ${assayHome()}. Start it with assay serve.\n`);
  noteWhatIsElsewhere();
}

import { existsSync, realpathSync, statSync } from "node:fs";
import { rename } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { UserError } from "../../../domain/errors.ts";
import { assayVersion, withTemporaryFolder } from "../../system/files.ts";
import { stopLeftoverProcess } from "../../system/processes.ts";
import { tryLock } from "../lock.ts";
import { findRunningServices } from "../service-stack.ts";
import { type ArchiveWriter, writeArchive } from "./archive-writer.ts";
import {
  isBackedUp,
  KEY_FILES,
  MANIFEST,
  type Manifest,
  MIRRORS,
  POSTGRES,
  POSTGRES_DATA,
  POSTGRES_PASSWORD,
  TEMPORAL,
  TEMPORAL_FILES,
} from "./layout.ts";
import { addRunningServers } from "./running-servers.ts";

/** Temporary folders lie beside the mirrors, and at the top of each. */
const MIRROR_SCRATCH = /^mirrors\/([^/]+\/)?tmp-/;
/** No place for an archive: Assay needs the files in these, and they may be emptied. */
const WORKING_FOLDERS = /^(service|slots|restoring)\//;

/** Where the archive goes, with links followed. */
function checkTarget(home: string, file: string): string {
  if (!existsSync(dirname(file))) throw new UserError(`There is no folder ${dirname(file)}. Create it first.`);
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) {
    throw new UserError(`${file} is a folder or a device. Name a file, such as assay-backup.tar.gz.`);
  }
  const target = existsSync(file) ? realpathSync(file) : join(realpathSync(dirname(file)), basename(file));
  const inHome = relative(realpathSync(home), target);
  if (isBackedUp(inHome) || WORKING_FOLDERS.test(inHome)) {
    throw new UserError(`${file} is among the data that Assay works on. Name a file outside ${home}.`);
  }
  return target;
}

/** The caller holds the home's lock. */
async function addStoppedServers(archive: ArchiveWriter, home: string): Promise<void> {
  await stopLeftoverProcess(join(home, POSTGRES, "pid"), "SIGQUIT");
  await stopLeftoverProcess(join(home, TEMPORAL, "pid"), "SIGKILL");
  for (const name of [POSTGRES_DATA, ...TEMPORAL_FILES]) await archive.add(home, name);
}

/** Writes a whole home, running or stopped, to `file`. What was there is replaced only by a finished archive. */
export async function backUp(home: string, file: string, signal: AbortSignal): Promise<void> {
  // Unlike existsSync, this tells what is missing from what we may not see.
  if (!statSync(join(home, POSTGRES_DATA), { throwIfNoEntry: false })) {
    throw new UserError(`${home} holds no database. Set ASSAY_HOME to the home that assay serve uses.`);
  }
  const target = checkTarget(home, file);
  const lock = await tryLock(join(home, "service"));
  try {
    const databaseUrl = lock ? null : (await findRunningServices(home))?.databaseUrl;
    if (!lock && !databaseUrl) {
      throw new UserError(
        `The command that holds ${home} is starting or stopping, is an older Assay, or uses an outside database. ` +
          "Try again, or stop it first.",
      );
    }
    await withTemporaryFolder(dirname(target), async (staging) => {
      const draft = join(staging, "archive");
      async function fill(archive: ArchiveWriter) {
        const manifest: Manifest = { assay: assayVersion(), madeAt: new Date().toISOString() };
        await archive.addText(MANIFEST, JSON.stringify(manifest));
        if (!(await archive.add(home, POSTGRES_PASSWORD))) {
          throw new UserError(`The database's password, ${join(home, POSTGRES_PASSWORD)}, is gone.`);
        }
        if (databaseUrl) await addRunningServers(archive, { home, databaseUrl, staging, signal });
        else await addStoppedServers(archive, home);
        for (const name of KEY_FILES) await archive.add(home, name);
        // Last, so that they hold every commit that the database names.
        await archive.add(home, MIRRORS, (name) => MIRROR_SCRATCH.test(name));
      }
      await writeArchive(draft, fill, signal);
      await rename(draft, target);
    });
  } finally {
    lock?.release();
  }
}

import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf, UserError } from "../../domain/errors.ts";
import { listIfPresent, readIfPresent, replaceFile, withTemporaryFolder } from "../system/files.ts";
import { runSystemCommand } from "../system/processes.ts";
import { ensureTemporal, type TemporalRequirement } from "./programs.ts";
import type { ServiceOptions } from "./service.ts";
import { readSqliteSchema } from "./sqlite-schema.ts";

export const DATABASE_FILE = "temporal.db";
export const VERSION_FILE = "version";

/** The release of the `temporal` command that Assay 0.1.0 was made with. Its homes recorded no version. */
const FIRST_RELEASE = "1.7.0";

/** Makes a new database in a folder, with that `temporal` command. */
type CreateDatabase = (program: string, folder: string) => Promise<void>;

/** `server` decides what opens the data, and `release` is what to install. Both are empty if it does not say. */
async function versionOf(program: string): Promise<{ server: string; release: string }> {
  const { stdout } = await runSystemCommand(program, ["--version"]);
  const [, stated = "", server = ""] = /version v?(\S+) \(server ([^\s,)]+)/i.exec(stdout) ?? [];
  if (!stated.startsWith("0.0.0")) return { server, release: stated };
  // conda-forge's build calls itself 0.0.0-DEV, but its package has a number.
  const packages = listIfPresent(join(program, "../../conda-meta")).join("\n");
  return { server, release: /^temporalio-cli-([^-]+)-/m.exec(packages)?.[1] ?? "" };
}

function sameVersionAs(record: string): TemporalRequirement {
  const [server = "", release = ""] = record.trim().split(" ");
  return {
    title: `Temporal Server ${server}`,
    release: /^\d[\w.-]*$/.test(release) ? release : undefined,
    accepts: async (program) => (await versionOf(program)).server === server,
  };
}

/** The data names no version, so each command in turn makes a database, and its tables are compared. */
async function sameSchemaAs(folder: string, create: CreateDatabase): Promise<TemporalRequirement> {
  const schemaIn = (place: string) => readSqliteSchema(join(place, DATABASE_FILE));
  const stored = await schemaIn(folder).catch((error) => {
    throw new UserError(`It cannot be read (${messageOf(error)}).`);
  });
  const accepts = (program: string) =>
    withTemporaryFolder(folder, async (trial) => {
      await create(program, trial);
      return isDeepStrictEqual(await schemaIn(trial), stored);
    }).catch(() => false);
  return { title: "A Temporal with the same tables", release: FIRST_RELEASE, accepts };
}

/** The `temporal` command for a folder's stored data. Its dev server has no migrations, so the version must match. */
export async function ensureTemporalOfFolder(options: ServiceOptions, create: CreateDatabase): Promise<string> {
  const { folder, progress, signal } = options;
  const hasData = existsSync(join(folder, DATABASE_FILE));
  const file = join(folder, VERSION_FILE);
  const record = hasData ? readIfPresent(file)?.trim() : null;
  async function ensureCompatible() {
    return ensureTemporal(progress, signal, record ? sameVersionAs(record) : await sameSchemaAs(folder, create));
  }
  const program = await (hasData ? ensureCompatible() : ensureTemporal(progress, signal)).catch((error) => {
    if (!hasData || !(error instanceof UserError)) throw error;
    throw new UserError(
      `The data in ${folder} opens only with the Temporal that made it. ${error.message} ` +
        "Or move that folder away, which fails the runs under way and keeps all else.",
    );
  });
  if (!record) {
    const { server, release } = await versionOf(program);
    replaceFile(file, `${server} ${release}\n`);
  }
  return program;
}

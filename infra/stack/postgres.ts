import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../domain/errors.ts";
import { packageRoot, readIfPresent } from "../system/files.ts";
import { bootId } from "../system/processes.ts";
import { freePort, LOOPBACK, retryOnPortInUse } from "./ports.ts";
import { PostgresFolder, ROLE } from "./postgres-folder.ts";
import { ensurePostgres } from "./programs.ts";
import type { Service, ServiceOptions } from "./service.ts";

type Postgres = Service & { url: string };

const SETTINGS = [`listen_addresses=${LOOPBACK}`, "unix_socket_directories=", "max_connections=200", "jit=off"];
const DISPOSABLE_SETTINGS = ["fsync=off", "synchronous_commit=off", "full_page_writes=off"];

/** Starts PostgreSQL on a free loopback port, creating its data if needed. The caller holds the folder's lock. */
export async function startPostgres(options: ServiceOptions): Promise<Postgres> {
  const folder = new PostgresFolder(options.folder);
  await folder.recover();
  return options.durable ? startDurable(folder, options) : startDisposable(folder, options);
}

async function startDurable(folder: PostgresFolder, options: ServiceOptions): Promise<Postgres> {
  const { major } = folder;
  const program = await ensurePostgres(options.progress, options.signal, major).catch((error) => {
    if (!major || !(error instanceof UserError)) throw error;
    throw new UserError(`The data in ${options.folder} opens only with PostgreSQL ${major}. ${error.message}`);
  });
  return launch(program, folder, options);
}

async function startDisposable(folder: PostgresFolder, options: ServiceOptions): Promise<Postgres> {
  const program = await ensurePostgres(options.progress, options.signal);
  // Unsynced data cannot be trusted after a reboot, nor tables that another release of Assay made.
  const journal = readIfPresent(join(packageRoot, "infra/db/migrations/meta/_journal.json"));
  const origin = createHash("sha256").update(`${bootId()} ${journal}`).digest("hex");
  const originFile = join(options.folder, "origin");
  if (folder.major && readIfPresent(originFile) === origin) {
    try {
      return await launch(program, folder, options);
    } catch (error) {
      // Damaged, or made by another major version.
      if (!(error instanceof UserError)) throw error;
    }
  }
  folder.discardData();
  writeFileSync(originFile, origin, { mode: 0o600 });
  return launch(program, folder, options);
}

async function launch(program: string, folder: PostgresFolder, options: ServiceOptions): Promise<Postgres> {
  const { durable, progress, signal } = options;
  if (!folder.major) {
    progress("Creating the database…");
    await folder.initialise(program, durable, signal);
  }
  const { password } = folder;
  return retryOnPortInUse(async () => {
    const port = options.port ?? (await freePort());
    const settings = [`port=${port}`, ...SETTINGS, ...(durable ? [] : DISPOSABLE_SETTINGS)];
    const server = folder.run(program, [
      "-D",
      `${folder.pathForChild}/data`,
      ...settings.flatMap((each) => ["-c", each]),
    ]);
    await server.ready(/ready to accept connections/, signal);
    // The client falls back on PGSSLMODE and PGOPTIONS for whatever the address leaves unsaid.
    const url = `postgres://${ROLE}:${password}@${LOOPBACK}:${port}/postgres?sslmode=disable&options=-cTimeZone%3DGMT`;
    return { url, ended: server.ended, stop: server.stop };
  });
}

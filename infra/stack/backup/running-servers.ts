import { existsSync, statSync } from "node:fs";
import { copyFile, mkdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import pg from "pg";
import { UserError } from "../../../domain/errors.ts";
import { findRecordedProcess, isAlive, signalGroup } from "../../system/processes.ts";
import { waitForLock } from "../lock.ts";
import { startWatchdog } from "../supervise.ts";
import type { ArchiveWriter } from "./archive-writer.ts";
import { POSTGRES_DATA, TEMPORAL, TEMPORAL_DATABASE, TEMPORAL_FILES } from "./layout.ts";

const WAL = `${POSTGRES_DATA}/pg_wal`;
/** PostgreSQL 15 renamed the two functions. */
const FROM_15 = { start: "pg_backup_start('assay', true)", stop: "pg_backup_stop(false)" };
const BEFORE_15 = { start: "pg_start_backup('assay', true, false)", stop: "pg_stop_backup(false, false)" };

interface RunningHome {
  home: string;
  databaseUrl: string;
  /** An empty, private folder. */
  staging: string;
  signal: AbortSignal;
}

/**
 * Adds both databases as they stood at one instant. PostgreSQL's write-ahead log brings its copy up to the moment at which its
 * backup ends, and Temporal is paused across that moment. A restore is then like a start after a power cut.
 */
export async function addRunningServers(archive: ArchiveWriter, running: RunningHome): Promise<void> {
  const { home, databaseUrl, staging } = running;
  const client = new pg.Client(databaseUrl).on("error", () => {});
  await client.connect();
  try {
    const query = async (sql: string) => (await client.query(sql)).rows[0];
    const { server_version_num } = await query("show server_version_num");
    const { start, stop } = Number(server_version_num) >= 150_000 ? FROM_15 : BEFORE_15;
    // Until we disconnect, the slot keeps the log from being recycled.
    await query("select pg_create_physical_replication_slot('backup_' || pg_backend_pid(), true, true)");
    await query(`select ${start}`);
    await archive.add(home, POSTGRES_DATA, (name) => /\/(postmaster\.pid$|pg_wal\/|pg_replslot\/)/.test(name));
    const { labelfile, last } = await withTemporalPaused(running, async () => {
      await copyTemporal(home, staging);
      return query(`select labelfile, pg_walfile_name(lsn) as last from ${stop}`);
    });
    const first = /\(file (\w+)\)/.exec(labelfile)?.[1] ?? "";
    await archive.add(home, WAL, (name) => name !== WAL && !(basename(name) >= first && basename(name) <= last));
    await archive.addText(`${POSTGRES_DATA}/backup_label`, labelfile);
    // Fails if the connection was lost, in which case a part of the log may have been recycled.
    await query("select 1");
  } finally {
    await client.end();
  }
  for (const name of TEMPORAL_FILES) await archive.add(staging, name);
}

async function withTemporalPaused<T>({ home, signal }: RunningHome, use: () => Promise<T>): Promise<T> {
  const folder = join(home, TEMPORAL);
  if (!existsSync(join(home, TEMPORAL_DATABASE))) return use();
  // Another backup must not wake it while we copy.
  const lock = await waitForLock(folder, () => {}, signal);
  const server = findRecordedProcess(join(folder, "pid"));
  const group = Number.parseInt(server ?? "", 10);
  const cancelWatchdog = server ? startWatchdog(group, "SIGCONT") : undefined;
  try {
    if (server) signalGroup(group, "SIGSTOP");
    const result = await use();
    if (findRecordedProcess(join(folder, "pid")) === server) return result;
    throw new UserError("Temporal started or stopped during the backup. Try again.");
  } finally {
    if (server && isAlive(server)) signalGroup(group, "SIGCONT");
    await cancelWatchdog?.();
    lock.release();
  }
}

/** A signal takes a moment to stop every thread, so the files are copied until they stop changing. */
async function copyTemporal(home: string, staging: string): Promise<void> {
  const stamps = () =>
    TEMPORAL_FILES.map((name) => statSync(join(home, name), { throwIfNoEntry: false })?.mtimeMs).join();
  await mkdir(dirname(join(staging, TEMPORAL_DATABASE)), { recursive: true });
  for (let before = ""; before !== stamps(); ) {
    before = stamps();
    for (const name of TEMPORAL_FILES) {
      if (existsSync(join(home, name))) await copyFile(join(home, name), join(staging, name));
    }
  }
}

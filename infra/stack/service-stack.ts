import { rmSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../domain/errors.ts";
import { inodeOf, readIfPresent, replaceFile } from "../system/files.ts";
import { ensurePrivateFolder } from "../system/home.ts";
import { identify, isAlive } from "../system/processes.ts";
import type { OnProgress } from "./install/installer.ts";
import { tryLock } from "./lock.ts";
import { adoptHome, checkOwnHome } from "./ownership.ts";
import { startPostgres } from "./postgres.ts";
import { bothStarted, onlyOnce, type Service } from "./service.ts";
import { startTemporal } from "./temporal.ts";

/** Null stands for a service that is not embedded. */
export interface ServiceAddresses {
  databaseUrl: string | null;
  temporalAddress: string | null;
  temporalUi: string | null;
  temporalProgram: string | null;
}

export type ServiceStack = ServiceAddresses & Service;

export type Wanted = Record<"postgres" | "temporal", boolean>;

export class HomeInUse extends UserError {}

/** What service/running.json tells other commands on the same home. */
interface RunningRecord {
  owner: string;
  /** Tells the home from a copy that was made while it ran. */
  inode: string | null;
  addresses: ServiceAddresses;
}

const runningFile = (home: string) => join(home, "service/running.json");

function recordRunning(home: string, addresses: ServiceAddresses): void {
  const file = runningFile(home);
  const record: RunningRecord = { owner: identify(process.pid) ?? "", inode: inodeOf(home), addresses };
  replaceFile(file, JSON.stringify(record));
}

/** The embedded services of the `assay serve` that is running on this home, if there is one. */
export async function findRunningServices(home: string): Promise<ServiceAddresses | null> {
  const text = readIfPresent(runningFile(home));
  if (!text) return null;
  const { owner, inode, addresses }: RunningRecord = JSON.parse(text);
  return isAlive(owner) && inode === inodeOf(home) ? addresses : null;
}

/** Starts the embedded servers with their data on disk. One process at a time may run them on a home. */
export async function startServiceStack(
  home: string,
  wanted: Wanted,
  progress: OnProgress,
  signal?: AbortSignal,
): Promise<ServiceStack> {
  const folder = ensurePrivateFolder(home, "service");
  const lock = await tryLock(folder);
  if (!lock) throw new HomeInUse(`Another assay serve is using ${home}. Stop it, or set another ASSAY_HOME.`);
  let services: Service[] = [];
  const stop = onlyOnce(async () => {
    rmSync(runningFile(home), { force: true });
    await Promise.all(services.map((service) => service.stop()));
    lock.release();
  });
  try {
    if (wanted.postgres && !wanted.temporal) checkOwnHome(home);
    if (wanted.postgres || wanted.temporal) await adoptHome(home);
    const options = { durable: true, progress, signal };
    const [temporal, postgres] = await bothStarted(
      wanted.temporal ? startTemporal({ ...options, folder: join(folder, "temporal") }) : null,
      wanted.postgres ? startPostgres({ ...options, folder: join(folder, "postgres") }) : null,
    );
    services = [temporal, postgres].filter((service) => service !== null);
    const addresses = {
      databaseUrl: postgres?.url ?? null,
      temporalAddress: temporal?.address ?? null,
      temporalUi: temporal?.ui ?? null,
      temporalProgram: temporal?.program ?? null,
    };
    recordRunning(home, addresses);
    return { ...addresses, ended: Promise.race(services.map((service) => service.ended)), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

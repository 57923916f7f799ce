import { dirname } from "node:path/posix";
import type Docker from "dockerode";
import { JAIL_PATHS, RELAY_FOLDERS, type RelayLimits } from "../../../domain/jail-protocol.ts";
import { JAIL_PROGRAMS, type JailLimits } from "../jail.ts";
import type { Engine } from "./engine.ts";
import { ownerLabels } from "./owner.ts";
import { type Volume, volumeMount } from "./volumes.ts";

/** Root's folder for the job and the prompt, which the jail's user can only read. */
export const JOB_FOLDER = dirname(JAIL_PATHS.job);

const JAIL_ID = 65432;
/** The kernel's limits are a little above the job's, so that the relay sees one exceeded and can name it. */
const SPARE_PROCESSES = 32;
const SPARE_BYTES = 1024 * 1024;

/**
 * Bash is the first process, which nothing inside can signal, and it collects orphans. With job control on, it goes
 * on to exit when the relay is suspended, as it does when the relay is killed.
 */
const START_SCRIPT = `set -m; umask 022; node ${JAIL_PROGRAMS}/relay.cjs "$1"; exit $?`;

/** Setting this replaces the engine's own list, so that is repeated here, with all of /sys in place of its parts. */
const MASKED_PATHS = [
  ..."acpi asound interrupts kcore keys latency_stats sched_debug scsi timer_list timer_stats"
    .split(" ")
    .map((name) => `/proc/${name}`),
  "/sys",
];

/** What a jail holds before its command starts, which counts against none of the limits. */
export interface GivenBytes {
  clone: number;
  layer: number;
}

/** The writable folders are in memory, since that is the only kind of storage that every engine can cap. */
function writableFolders({ diskBytes }: JailLimits, given: GivenBytes): Record<string, string> {
  const atStart: Record<string, number> = {
    [JAIL_PATHS.clone]: given.clone + given.layer,
    [JAIL_PATHS.home]: given.layer,
  };
  const options = (folder: string) => {
    const size = Math.ceil(diskBytes) + SPARE_BYTES + (atStart[folder] ?? 0);
    return `rw,exec,nosuid,nodev,uid=${JAIL_ID},gid=${JAIL_ID},size=${size}`;
  };
  return Object.fromEntries(RELAY_FOLDERS.map((folder) => [folder, options(folder)]));
}

/** The container's isolation and resource limits. */
export function containerOptions(
  engine: Engine,
  limits: JailLimits,
  given: GivenBytes,
  volumes: Map<string, Volume>,
): Docker.ContainerCreateOptions {
  const { seconds, processes, diskBytes } = limits;
  const memory = Math.ceil(limits.memoryBytes) + given.clone + given.layer;
  return {
    Image: engine.image,
    Entrypoint: ["/bin/bash", "-c", START_SCRIPT, "jail"],
    Cmd: [JSON.stringify({ seconds, processes, diskBytes } satisfies RelayLimits)],
    User: `${JAIL_ID}:${JAIL_ID}`,
    Hostname: "assay-jail",
    WorkingDir: "/",
    Labels: ownerLabels(seconds),
    Healthcheck: { Test: ["NONE"] },
    AttachStdin: true,
    OpenStdin: true,
    StdinOnce: true,
    Volumes: { [JOB_FOLDER]: {} },
    HostConfig: {
      Runtime: engine.runtime,
      AutoRemove: true,
      Init: false,
      NetworkMode: "none",
      IpcMode: "private",
      ReadonlyRootfs: true,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      MaskedPaths: MASKED_PATHS,
      LogConfig: { Type: "none", Config: {} },
      Memory: memory,
      MemorySwap: memory,
      OomScoreAdj: 1000,
      NanoCpus: engine.cpus * 1e9,
      PidsLimit: Math.ceil(processes) + SPARE_PROCESSES,
      Ulimits: [{ Name: "core", Soft: 0, Hard: 0 }],
      Tmpfs: writableFolders(limits, given),
      Mounts: [...volumes].map(([target, volume]) => volumeMount(volume, target)),
    },
  };
}

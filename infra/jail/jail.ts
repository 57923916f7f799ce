import { basename } from "node:path";
import type { Duplex } from "node:stream";
import type { Toolchain } from "../../domain/environment/types.ts";
import {
  type AgentRole,
  type GatewayAccess,
  JAIL_PATHS,
  type JailJob,
  type JailSocket,
  type JailStep,
} from "../../domain/jail-protocol.ts";
import { readSummary } from "./layer-files.ts";

/** Where the bundles built from `reviewer/` appear inside every jail. */
export const JAIL_PROGRAMS = "/opt/assay";

/** Where each of a spec's `tools` appears, under its name. */
export const JAIL_TOOLS = "/opt/tools";

export interface JailLimits {
  seconds: number;
  memoryBytes: number;
  /** Each thread counts as one. */
  processes: number;
  /** Standard output and standard error together. */
  outputBytes: number;
  /** What the command may add to the clone, its home and its temporary folders together. */
  diskBytes: number;
  /** A larger patch stops the jail for its `output`. */
  patchBytes: number;
}

const MIB = 1024 * 1024;

export const DEFAULT_JAIL_LIMITS: Omit<JailLimits, "seconds"> = {
  memoryBytes: 4096 * MIB,
  processes: 1024,
  outputBytes: 16 * MIB,
  diskBytes: 4096 * MIB,
  patchBytes: 16 * MIB,
};

/** A clone in two overlay layers: a checkout that the jail may cache between runs, and this run's differences. */
export interface CloneLayers {
  /** The folder that the repository is read from. Nothing is kept once it is gone. */
  source: string;
  /** A lower layer serves only clones of the same variant. */
  variant?: string;
  /** What `writeLower` checks out. */
  commit: string;
  isWorthKeeping(): Promise<boolean>;
  /** Whether a lower layer that was made for another commit is still near enough. */
  canBuildOn(commit: string): Promise<boolean>;
  writeLower(folder: string, signal?: AbortSignal): Promise<void>;
  /** Writes the branches, and the objects that the lower layer lacks. The jail then updates the files. */
  writeUpper(folder: string, lower: { folder: string; commit: string }): Promise<void>;
}

/** What a jail needs, besides the clone, to run a repository's code. */
export interface JailEnvironment {
  toolchains: Toolchain[];
  /** The host folder that a set-up's `keepLayerIn` filled. It never changes under this path, and no jail can alter it. */
  layer?: string;
  /** For the repository's commands, never for Assay's own programs or an agent's. */
  variables: Record<string, string>;
  /** Folders inside the jail that come first on those commands' `PATH`. */
  path: string[];
}

export interface JailSpec {
  /** Fills an empty host folder with the clone. The jail makes the folder and removes it, and passes its own signal. */
  checkout(folder: string, signal?: AbortSignal): Promise<void>;
  /** Equal for the jobs whose `checkout` makes the same clone. */
  cloneKey?: string;
  /** Lets the jail mount the clone read-only, and then keep it briefly for the next job with this `cloneKey`. */
  onlyReadsClone?: boolean;
  /** The same clone, for a jail that can make it faster this way. */
  layers?: CloneLayers;
  /** Runs under `bash -c` at the root of the clone. */
  command: string;
  /** When set, this command gets the clone, in a second jail, and `command` reaches it only through the tools socket. */
  toolServer?: string;
  /** Awaited between the checkout and the start of the jail. It must settle once `signal` aborts. */
  beforeStart?(): Promise<void>;
  /** An agent's role. A plain command has none. */
  job?: AgentRole;
  /** An agent's prompt. Unset, the jail has no prompt file and standard input is empty. */
  prompt?: string;
  /** New files, by path from the clone's root. They are written inside the jail, where no link leads to the host. */
  files?: Record<string, string>;
  /** Lets `files` replace those that are there. */
  replacesFiles?: boolean;
  /** Runs before `files` are written. If it fails or takes longer than this, the command does not run. */
  build?: { command: string; seconds: number };
  environment?: JailEnvironment;
  /** For a set-up: an empty host folder, which exit 0 fills with what the command installed. Any other end may leave part of that. */
  keepLayerIn?: string;
  /** Added to the variables that every jail gets. */
  env?: Record<string, string>;
  /** Host folders of large programs, by name. They are read-only inside, and never change under the same path. */
  tools?: Record<string, string>;
  /** When set, exit 0 yields the working tree as a patch against this commit. */
  patchAgainst?: string;
  /** Untracked files and folders that stay out of that patch. */
  leaveOutOfPatch?: string[];
  limits: JailLimits;
  /** Takes each connection made to the model socket. HTTP paths on it start with `/PROVIDER/v1`. Unset, there is none. */
  onModelConnection?(connection: Duplex): void;
  /** The same for the tools socket. */
  onToolConnection?(connection: Duplex): void;
  /** For a set-up: its way to the registries. */
  gateway?: { access: GatewayAccess; onConnection(connection: Duplex): void };
  onOutput(stream: "stdout" | "stderr", text: string): void;
  /** Called as each step before the command ends well. Only the output after "files" is the command's own. */
  onStepDone?(step: JailStep): void;
  signal: AbortSignal;
}

/** The sockets that a jail gets, each with what takes its connections. */
export function socketsOf(spec: JailSpec): Map<JailSocket, (connection: Duplex) => void> {
  const sockets = new Map<JailSocket, (connection: Duplex) => void>();
  if (spec.onModelConnection) sockets.set("model", spec.onModelConnection);
  if (spec.onToolConnection) sockets.set("tools", spec.onToolConnection);
  if (spec.gateway) sockets.set("gateway", spec.gateway.onConnection);
  return sockets;
}

/** The programs that run none of a repository's commands, and leave no work for the entry program when they end. */
const SELF_CONTAINED = new RegExp(`^exec node ${JAIL_PROGRAMS}/(agent|map|analyzers)\\.cjs( [\\w-]+)*$`);

/** The files that tell the programs inside what to do, by name in the folder of `JAIL_PATHS.job`. */
export function jobFiles(spec: JailSpec): Record<string, string> {
  const { command, job, prompt, files = {}, replacesFiles, build, env = {}, patchAgainst = null } = spec;
  const { environment, keepLayerIn, leaveOutOfPatch = [] } = spec;
  const hasPrompt = prompt !== undefined;
  const told: JailJob = {
    command,
    job,
    hasPrompt,
    files,
    replacesFiles,
    build,
    env,
    environment: environment && { variables: environment.variables, path: environment.path },
    isOwnProgram: command.startsWith(`exec node ${JAIL_PROGRAMS}/`),
    sharesProcess: SELF_CONTAINED.test(command) && !environment && !keepLayerIn && patchAgainst === null,
    layerRecord: environment?.layer ? readSummary(environment.layer).record : undefined,
    keepsLayer: keepLayerIn !== undefined,
    patchAgainst,
    gateway: spec.gateway?.access,
    leaveOutOfPatch,
    sockets: [...socketsOf(spec).keys()],
  };
  return {
    [basename(JAIL_PATHS.job)]: JSON.stringify(told),
    ...(hasPrompt && { [basename(JAIL_PATHS.prompt)]: prompt }),
  };
}

export type JailStop = "time" | "memory" | "processes" | "output" | "disk" | "aborted";

export type JailResult =
  { end: "exited"; code: number; stdout: string; patch: Buffer | null } | { end: "stopped"; reason: JailStop };

export interface Jail {
  /** Resolves once every process is gone and the clone is removed, or kept by `onlyReadsClone`. Rejects only when the jail itself failed. */
  run(spec: JailSpec): Promise<JailResult>;
  /** The version of each of these toolchains' programs that works in the jail, and the entry `PLATFORM`. */
  toolchainVersions(toolchains: Toolchain[]): Promise<Record<string, string>>;
  /** Removes what the jails of dead processes left behind, and what is no longer worth keeping. */
  removeOrphans(): Promise<void>;
  /** For a jail that needs another process: whether that answers now. */
  isReachable?(): Promise<boolean>;
}

import type { Duplex } from "node:stream";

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

/** A clone as an earlier one, which a jail may keep between runs, and what has to be laid over that. */
export interface CloneLayers {
  /** The folder that the repository is read from. Nothing is kept once it is gone. */
  source: string;
  /** What `writeLower` checks out. */
  commit: string;
  isLarge(): Promise<boolean>;
  /** Whether a lower layer that was made for another commit is still near enough. */
  canBuildOn(commit: string): Promise<boolean>;
  writeLower(folder: string): Promise<void>;
  /** Writes the branches, and the objects that a lower layer of `commit` lacks. The jail then updates the files. */
  writeUpper(folder: string, commit: string): Promise<void>;
}

export interface JailSpec {
  /** Fills an empty host folder with the clone. The jail makes the folder and removes it. */
  checkout(folder: string): Promise<void>;
  /** The same clone, for a jail that can make it faster this way. */
  layers?: CloneLayers;
  /** Runs under `bash -c` at the root of the clone. */
  command: string;
  job: "review" | "fix" | "verify" | "audit" | "answer";
  prompt: string;
  /** Added to the variables that every jail gets. */
  env: Record<string, string>;
  /** Host folders of large programs, by name. They are read-only inside, and never change under the same path. */
  tools?: Record<string, string>;
  /** When set, exit 0 yields the working tree as a patch against this commit. */
  patchAgainst?: string;
  limits: JailLimits;
  /** Takes each connection made to the jail's one socket. HTTP paths on it start with `/PROVIDER/v1`. */
  onModelConnection(connection: Duplex): void;
  onOutput(stream: "stdout" | "stderr", text: string): void;
  signal: AbortSignal;
}

export type JailStop = "time" | "memory" | "processes" | "output" | "disk" | "aborted";

export type JailResult =
  { end: "exited"; code: number; stdout: string; patch: Buffer | null } | { end: "stopped"; reason: JailStop };

export interface Jail {
  /** Resolves once every process is gone and the clone is removed. Rejects only when the jail itself failed. */
  run(spec: JailSpec): Promise<JailResult>;
  /** Removes what the jails of dead processes left behind, and what is no longer worth keeping. */
  removeOrphans(): Promise<void>;
  /** For a jail that needs another process: whether that answers now. */
  isReachable?(): Promise<boolean>;
}

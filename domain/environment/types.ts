export const TOOLCHAINS = ["node", "python", "go", "rust", "java"] as const;
/** A language's compiler or interpreter, with the package managers that are installed beside it. */
export type Toolchain = (typeof TOOLCHAINS)[number];

/** Why a commit's dependencies are not there. Both are plain text. */
export interface SetUpProblem {
  reason: string;
  /** The end of the set-up's log. Empty if it never ran. */
  log: string;
}

/** What the set-up step of a run stored about the head. */
export interface SetUpResult {
  /** The command that installs the dependencies. Null where there is nothing to install. */
  setup: string | null;
  /** Runs with no network before each check and proof. */
  build: string | null;
  /** Commands by name. */
  checks: Record<string, string>;
  /** How the repository's package managers usually run its tests. */
  testCommands: string[];
  /** The version of each program that the jail has for it, such as `{ "cargo": "1.95.0" }`. */
  versions: Record<string, string>;
  problem: SetUpProblem | null;
}

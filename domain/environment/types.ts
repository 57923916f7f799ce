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
  /** A list, since PostgreSQL does not keep the order of an object's keys. */
  checks: { name: string; command: string }[];
  /** How the repository's package managers usually run its tests. */
  testCommands: string[];
  /** The version of each program that the jail has for it, such as `{ "cargo": "1.95.0" }`. */
  versions: Record<string, string>;
  problem: SetUpProblem | null;
}

/** A run's head, or its merge base. */
export type Side = "head" | "base";

/** All that a worker needs to find a layer in its store, or to make it. */
export interface LayerOrder {
  /** The commit that is set up. */
  commit: string;
  /** Names those who share it: a repository's pull requests into one branch, or one pull request alone. */
  owner: string[];
  /** Of the command and the files that decide what it installs. */
  digest: string;
  script: string;
  toolchains: Toolchain[];
  programs: string[];
  variables: Record<string, string>;
}

/** What the jails of one side get. */
export interface SidePlan {
  /** Null where there is nothing to install. */
  order: LayerOrder | null;
  toolchains: Toolchain[];
  variables: Record<string, string>;
  path: string[];
}

/** What the set-up step decided, which the run's later steps go by. `base` is absent where it is the head's. */
export interface SidePlans {
  head: SidePlan;
  base?: SidePlan;
}

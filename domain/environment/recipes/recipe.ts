import type { Toolchain } from "../types.ts";

/** A folder of a commit. Paths are from that folder. */
export interface Folder {
  /** From the repository's root, for which it is empty. */
  name: string;
  /** Where it is inside a jail. */
  inJail: string;
  /** Every file in it, at any depth. */
  files(): string[];
  has(path: string): boolean;
  /** The text of a file that some recipe's `reads` matches. Empty if it is missing or too large. It may be malformed. */
  read(path: string): string;
  /** The commit's other folders that may hold a project. */
  others(): Folder[];
}

/** How to install and run what is in one folder. Commands run there, under `bash -e`. */
export interface Project {
  /** Provides the package manager or a place to install to. It also runs before a repository's own `setup`, and may then fail. */
  bootstrap?: string;
  setup: string;
  /** What a person runs in their own checkout instead, where `setup` holds steps that suit only a jail. */
  byHand?: string;
  /** Runs with no network on each commit that is tested, unless the repository has a `setup` or `build` of its own. */
  build?: string;
  test?: string;
  /** Why it cannot be installed, if that is known beforehand. `setup` then says so, and fails. */
  problem?: string;
  /** Further files, or whole folders, that decide what is installed, such as patches. From the project's folder. */
  keyFiles?: string[];
  /** Whether `setup` compiles the native sources in its folder, if there are any, which no default `build` repeats. */
  compiles?: boolean;
  /** For every jail. Of two projects that set one variable, the one nearer the root wins. */
  variables?: Record<string, string>;
  /** Folders inside the jail that come first on `PATH`. */
  path?: string[];
}

/** What Assay knows of one package manager. */
export interface Recipe {
  name: string;
  toolchain: Toolchain;
  /** The programs that the jail must have before its set-up is tried. */
  programs: string[];
  /** Matches the paths of its manifests, lock files and configuration, in any folder. */
  keyFiles: RegExp;
  /** Matches the paths of the files whose text it needs. */
  reads?: RegExp;
  /** Asked of each folder that holds a key file. Undefined if this package manager has nothing to install there. */
  projectIn(folder: Folder): Project | undefined;
  /** Asked once for each project. Tells whether it also installs the folder at a path below `root`, as a workspace does. */
  memberMatcher(root: Folder): (member: string) => boolean;
  /** What a repository's own `setup` needs for calling this package manager, with or without a project of its kind. */
  forCustomSetup?(command: string): Pick<Project, "bootstrap" | "path"> | undefined;
  /** Apply wherever its toolchain is given: in the set-up's jail, in the later ones that have no network, or in both. */
  variables?: Partial<Record<"setUp" | "offline" | "always", Record<string, string>>>;
}

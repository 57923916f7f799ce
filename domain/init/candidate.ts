/** Where there are too many checks, those of the last kind are left out first. */
export const KINDS = ["test", "types", "lint"] as const;

/** A command that may serve as a check. */
export interface Candidate {
  kind: (typeof KINDS)[number];
  /** Where it runs, from the project's folder. */
  path: string;
  command: string;
  /** Why it cannot serve, as in "it watches for changes". */
  flaw?: string;
}

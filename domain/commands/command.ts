/** What a person asked for on the forge. Findings are named by their ids. */
export type Command =
  | { name: "review"; full: boolean }
  | { name: "fix"; findings: string[]; inNewPull: boolean }
  | { name: "dismiss"; finding: string | null; reason: string }
  | { name: "override"; reason: string }
  | { name: "generate tests" | "pause" | "resume" | "resolve" | "status" | "help" }
  /** A mention that is no command. `isAddressed` when a line starts with it. */
  | { name: "question"; text: string; isAddressed: boolean }
  /** Not typed: a person resolved one of our threads. */
  | { name: "thread resolved" };

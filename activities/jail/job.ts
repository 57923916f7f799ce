import type { JailOutcome } from "../../domain/review/outcome.ts";
import type { RunConfig } from "../../domain/review/run.ts";
import type { JailSpec } from "../../infra/jail/jail.ts";

/** What a jail is asked to do, and how to read what it returns. */
export interface Job extends Pick<JailSpec, "job" | "checkout" | "layers" | "patchAgainst"> {
  prompt: string;
  /** A program of our own to run in place of the agent. It gets no model. */
  program?: Pick<JailSpec, "command" | "env" | "tools">;
  /** What the agent must know about its clone. It ends the prompt. */
  cloneNote?: string;
  /** Where this job differs from its run. */
  config?: Partial<RunConfig>;
  read(result: { stdout: string; patch: Buffer | null }): JailOutcome | Promise<JailOutcome>;
}

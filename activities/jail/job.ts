import type { AgentRole } from "../../domain/jail-protocol.ts";
import type { JailOutcome } from "../../domain/review/outcome.ts";
import type { Part, RunConfig } from "../../domain/run.ts";
import type { Grant } from "../../domain/spend/budget.ts";
import type { JailSpec } from "../../infra/jail/jail.ts";
import type { TryProof } from "../../infra/proxy/proxy.ts";

/** What a workflow asks of the `launchJail` activity. */
export interface JailLaunch {
  runId: string;
  part: Part;
  /** 1 unless the workflow wants a new outcome for a part. A relaunch after a fault or an outage keeps its number. */
  attempt?: number;
  /** What an agent may spend. Once it is closed, the launch can store nothing. */
  grant: Grant;
  seconds: number;
}

/** What a jail is asked to do, and how to read what it returns. */
export type Job = AgentJob | CommandJob;

interface BaseJob extends Pick<JailSpec, "checkout" | "cloneKey" | "layers" | "patchAgainst"> {
  /** Set when standard output is text for people. It is redacted before `read` can cut or escape a secret. */
  isProse?: boolean;
}

/** Runs the run's agent, which reaches a model through the proxy. */
export interface AgentJob extends BaseJob, Pick<JailSpec, "environment" | "files" | "leaveOutOfPatch" | "onStepDone"> {
  kind: "agent";
  role: AgentRole;
  prompt: string;
  /** What the agent must know about its clone. It ends the prompt. */
  cloneNote?: string;
  /** Offered to the built-in agent alone, as the commands of any other could reach it. */
  tryProof?: TryProof;
  /** Where this job differs from its run. */
  config?: Partial<RunConfig>;
  /** Called only when the agent exits with status 0. */
  read(exit: Exit): JailOutcome | Promise<JailOutcome>;
}

/** Runs a shell command, with no prompt, no proxy and no way out of the jail. */
export interface CommandJob extends BaseJob, Pick<JailSpec, "command" | "onlyReadsClone" | "files" | "env" | "tools"> {
  kind: "command";
  /** Called with any exit status, but not when the jail was stopped at a limit. */
  read(exit: Exit): JailOutcome | Promise<JailOutcome>;
}

export interface Exit {
  code: number;
  stdout: string;
  /** Its end, redacted. */
  stderr: string;
  /** The working tree's changes, if the job has `patchAgainst`. */
  patch: Buffer | null;
}

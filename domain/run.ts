import type { BlockOn } from "./evidence/types.ts";
import type { Effort } from "./models.ts";
import type { Provider } from "./providers.ts";
import type { Allowance, Usage } from "./spend/budget.ts";
import type { Prices } from "./spend/prices.ts";

export const RUNTIMES = ["builtin", "claude-code", "codex", "custom", "static"] as const;
export type Runtime = (typeof RUNTIMES)[number];

export const RUN_STATES = ["queued", "running", "waiting", "ready", "failed", "cancelled"] as const;
export type RunState = (typeof RUN_STATES)[number];
export const ACTIVE_STATES = ["queued", "running", "waiting"] as const satisfies RunState[];

export function isActive(state: RunState): boolean {
  return ACTIVE_STATES.some((active) => active === state);
}

export const TASK_KINDS = ["review", "fix", "audit", "answer"] as const;
export type TaskKind = (typeof TASK_KINDS)[number];

export const ENVIRONMENT_MODES = ["off", "auto"] as const;

export const DELIVERIES = ["commit", "pull_request"] as const;
export type FixDelivery = (typeof DELIVERIES)[number];

export type RunReason = "review" | "re-review" | "requested-review" | "autofix" | "requested-fix" | "audit" | "answer";

/** How a run is to be made. It is fixed when the run is admitted, so that later changes of settings do not reach it. */
export interface RunConfig {
  runtime: Runtime;
  command: string | null;
  /** Null lets a custom command use every provider that has a key. */
  provider: Provider | null;
  model: string | null;
  /** Null takes the model's default. Runs that 0.1.0 stored have none. */
  effort?: Effort | null;
  limits: Allowance;
  /** Set where the dollar cap is what was left of the day, and so below the run's own. */
  isCappedByDay?: boolean;
  seconds: number;
  prices: Prices;
  verify: boolean;
  analyzers: boolean;
  /** The command line's default is "if configured": on where the base's `.assay.yaml` has the key. Absent is off. */
  environment?: "off" | "auto" | "if configured";
  /** Absent is "any". */
  blockOn?: BlockOn;
  /** What the person who asked for a review wants it to look at, in their words. */
  instructions?: string;
  /** The changed files that the person narrowed a local review to. Absent is all. */
  selected?: string[];
  /** The login whose stored key pays. Null on the command line. */
  payer: string | null;
  /** The login that its review or commit goes out under. */
  agent: string;
}

/** What a run's workflow is started with. */
export interface RunRef {
  id: string;
  limits: Allowance;
  seconds: number;
  /** How long a worker may be silent before it is presumed dead. */
  heartbeatSeconds: number;
  /** Where its jails queue for a worker with room, and whose turn they take there. Absent on the command line. */
  jails?: { taskQueue: string; fairnessKey: string };
  /** Set when a quota holds a reservation for the run. */
  admitted?: boolean;
  /** How long a patch waits for approval. */
  approvalMs?: number;
}

/** How the steps before a run's conclusion went. */
export type Ending = { kind: "finished" } | { kind: "cancelled" } | { kind: "faulted"; message: string };

/** Why a run gave no result. Both parts are plain text. */
export interface Failure {
  title: string;
  message: string;
}

/** One of a run's steps that use a jail. On the command line, `earlier-secrets` holds what the command's other runs found. */
export type Part =
  | "analyze"
  | "map"
  | "setup"
  | `setup/${"head" | "base"}`
  | `check/${number}`
  | `rerun/${number}`
  | `find/${number}`
  | "verify"
  | `proof/${number}`
  | "baseline"
  | "draft"
  | "draft-tests"
  | "fix"
  | "fix-tests"
  | `audit/${number}`
  | "answer"
  | "earlier-secrets";

/** Null and undefined take the runtime's default. */
export function stepsOf(
  runtime: Runtime,
  chosen: { verify?: boolean | null; analyzers?: boolean | null },
): Pick<RunConfig, "verify" | "analyzers"> {
  if (runtime === "static") return { verify: false, analyzers: true };
  return { verify: chosen.verify ?? runtime !== "custom", analyzers: chosen.analyzers ?? runtime === "builtin" };
}

/** How far a run is. A file is done once the agent that was given it has answered. */
export interface RunStep {
  name: string;
  files: { done: number; total: number } | null;
}

export interface JailTally {
  findings: number;
  /** How many a verifier offered. */
  proofs?: number;
  /** Without the wait for a worker, which does not count against a run's time. */
  seconds: number;
  /** What the grant spent, if the launch has closed it. */
  usage?: Usage;
}

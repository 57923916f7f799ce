import type { Provider } from "../providers.ts";
import type { AuditReport } from "./report.ts";

export interface AuditFile {
  path: string;
  bytes: number;
}

/** What one jail reads. */
export interface AuditPart {
  name: string;
  paths: string[];
  bytes: number;
}

export type LeftOut = AuditReport["not_audited"][number];

/** A model that reads each part. Both fields may be null for a custom command. */
export interface Auditor {
  provider: Provider | null;
  model: string | null;
}

/** Which files an audit reads and with which models, fixed before any agent starts. */
export interface AuditPlan {
  auditors: Auditor[];
  parts: AuditPart[];
  leftOut: LeftOut[];
  /** Replaces the default brief. */
  brief: string | null;
  /** As the request named them. Absent on the command line, and from what 0.1.0 stored. */
  asked?: { ref: string; parts: string[] };
  /** Plain text: warnings about configuration or rules that could not be used as written. */
  configProblem: string | null;
}

export const MAX_BRIEF_CHARACTERS = 40_000;

/** A small part still needs a brief, a few tool calls and an answer. */
const FIXED_BYTES = 60_000;

/** A job's share of the budget is proportional to this. */
export function partWeight({ bytes }: AuditPart): number {
  return FIXED_BYTES + bytes;
}

export function auditorName({ model }: Auditor): string {
  return model ?? "the custom command";
}

/** One job for each part and auditor. Ordered by part, so that a run which is cut short still has answers to compare. */
export function auditJobs({ parts, auditors }: AuditPlan) {
  return parts
    .flatMap((part) => auditors.map((auditor) => ({ part, auditor })))
    .map((job, index) => ({ ...job, key: `audit/${index}` as const }));
}

import type { Provider } from "../providers.ts";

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

export interface LeftOut {
  path: string;
  reason: string;
}

/** One opinion. A custom command may leave both choices open. */
export interface Auditor {
  provider: Provider | null;
  model: string | null;
}

/** What an audit reads and whom it asks, fixed before any agent starts. */
export interface AuditPlan {
  auditors: Auditor[];
  parts: AuditPart[];
  leftOut: LeftOut[];
  /** Replaces the default brief. */
  brief: string | null;
  /** Plain text: what the repository says that is not honoured as written. */
  configProblem: string | null;
}

export const MAX_BRIEF_CHARACTERS = 40_000;

/** A small part still needs a brief, a few tool calls and an answer. */
const FIXED_BYTES = 60_000;

/** A reading's share of the budget goes by this. */
export function partWeight({ bytes }: AuditPart): number {
  return FIXED_BYTES + bytes;
}

export function auditorName({ model }: Auditor): string {
  return model ?? "the custom command";
}

/** Each part with each auditor. One part's opinions come together, so a run that is cut short still has some to compare. */
export function readingsOf({ parts, auditors }: AuditPlan) {
  return parts
    .flatMap((part) => auditors.map((auditor) => ({ part, auditor })))
    .map((reading, index) => ({ ...reading, key: `audit/${index}` as const }));
}

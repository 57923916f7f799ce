import { completedCheck } from "../../domain/check.ts";
import type { Finding } from "../../domain/findings/types.ts";
import type { Report } from "../../domain/report.ts";
import { NO_CHANGE } from "../../domain/review/coverage.ts";
import type { RunConfig } from "../../domain/run.ts";
import { NO_USAGE } from "../../domain/spend/budget.ts";
import type { PreparedChange } from "./prepare-change.ts";

/** The report of an empty change, which takes no workflow. Nothing that an earlier review found is left in it. */
export function reportOfNoChange({ pull, head, notes, memory }: PreparedChange, { blockOn }: RunConfig): Report {
  const findings = (memory?.findings ?? []).map(
    (each): Finding => (each.state === "open" ? { ...each, state: "fixed" } : each),
  );
  const walkthrough = { areas: [], diagram: null, effort: null };
  return {
    check: completedCheck("success", "No findings", NO_CHANGE),
    summary: NO_CHANGE,
    baseSha: pull.baseSha,
    reviewedSha: head,
    findings,
    files: { reviewed: [], skipped: [] },
    details: {
      coverage: [],
      walkthrough,
      preMerge: [],
      refuted: [],
      guidance: { files: [], unused: [] },
      notes,
      blockOn,
    },
    run: { number: 1, kind: "review", state: "ready", error: null, usage: NO_USAGE },
    transcript: [],
    memory: { sha: head, findings, complete: null },
  };
}

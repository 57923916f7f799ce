import { testsHeadline } from "../../domain/fix/test-report.ts";
import { showControls, storable } from "../../domain/markdown/characters.ts";
import type { Report, WorkTreeFix } from "../../domain/report.ts";
import { findingsJson, resultJson } from "../../domain/review/result.ts";

export function formatJson(report: Report): string {
  const { number, kind, state, error, usage } = report.run;
  return printableJson({
    check: report.check,
    summary: report.summary,
    base_sha: report.baseSha,
    reviewed_sha: report.reviewedSha,
    findings: findingsJson(report.findings, report.details?.blockOn),
    files: report.files,
    run: { number, kind, state, error, model_requests: usage.requests, tokens: usage.tokens, cost_usd: usage.usd },
    ...(report.details && resultJson(report.details)),
    ...(report.fix && { fix: fixJson(report.fix) }),
    transcript: report.transcript,
  });
}

function fixJson({ files, summary, tests, patchFile, problem }: WorkTreeFix) {
  return {
    files,
    summary,
    tests: tests && { ...tests, summary: testsHeadline(tests) },
    patch_file: patchFile,
    error: problem?.message ?? null,
  };
}

/** JSON.stringify leaves C1 controls and bidi characters raw, and a terminal would act on them. */
export function printableJson(value: unknown): string {
  const json = JSON.stringify(value, (_, item: unknown) => (typeof item === "string" ? storable(item) : item), 2);
  return json.split("\n").map(showControls).join("\n");
}

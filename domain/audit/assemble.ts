import { WHOLE_CHANGE } from "../findings/types.ts";
import { shorten, withoutControls } from "../markdown/characters.ts";
import type { Outcomes } from "../review/outcome.ts";
import type { Usage } from "../spend/budget.ts";
import { pluralize } from "../wording.ts";
import { type Claim, mergeClaims } from "./merge.ts";
import { type AuditPlan, auditJobs, auditorName } from "./plan.ts";
import type { AuditReport } from "./report.ts";

const NO_OUTCOME = "Its jail did not run to its end.";

export async function assembleAudit(
  plan: AuditPlan,
  outcomes: Outcomes,
  commit: string,
  usage: Usage,
): Promise<AuditReport> {
  const planned = plan.parts.flatMap(({ paths }) => paths);
  const known = new Set([...planned, ...plan.leftOut.map(({ path }) => path)]);
  const answeredBy = new Map(plan.parts.map((part) => [part, [] as string[]]));
  const readers = new Map(planned.map((path) => [path, new Set<string>()]));
  const unfinished = new Set<string>();
  const claims: Claim[] = [];
  const failures: AuditReport["failures"] = [];
  for (const { key, part, auditor } of auditJobs(plan)) {
    const model = auditorName(auditor);
    const note = (text: string) =>
      failures.push({ model, part: part.name, message: shorten(withoutControls(text), 1000) });
    const outcome = outcomes.get(key);
    if (!outcome || !("answer" in outcome)) {
      note(outcome && "failure" in outcome ? outcome.failure.message : NO_OUTCOME);
      continue;
    }
    const finished = new Set(outcome.answer.finished ?? part.paths);
    const read = part.paths.filter((path) => finished.has(path)).length;
    for (const path of part.paths) {
      if (finished.has(path)) readers.get(path)?.add(model);
      else unfinished.add(path);
    }
    if (read > 0) answeredBy.get(part)?.push(model);
    if (read < part.paths.length)
      note(`It finished ${read} of ${pluralize(part.paths.length, "file")}. Raise the limits, or audit fewer parts.`);
    const lost = [...outcome.answer.malformed];
    for (const finding of outcome.answer.findings) {
      if (known.has(finding.path) || finding.path === WHOLE_CHANGE) claims.push({ ...finding, model, job: key });
      else lost.push(`There is no file ${JSON.stringify(finding.path)}.`);
    }
    if (lost.length > 0) note(`Some of its findings could not be used. ${lost.join(" ")}`);
  }

  const unread = [...readers]
    .filter(([, models]) => models.size === 0)
    .map(([path]) => ({ path, reason: unfinished.has(path) ? "not finished" : "no model answered" }));
  return {
    commit,
    models: plan.auditors.map(auditorName),
    findings: await mergeClaims(claims, (path) => [...(readers.get(path) ?? [])]),
    parts: [...answeredBy].map(([{ name, paths }, models]) => ({ name, files: paths, answered_by: models })),
    failures,
    not_audited: [...unread, ...plan.leftOut],
    config_problem: plan.configProblem,
    run: { model_requests: usage.requests, tokens: usage.tokens, cost_usd: usage.usd },
  };
}

/** False if no model answered. Such an audit has failed, and must not be reported as "no findings". */
export function isAnswered({ parts, findings }: AuditReport): boolean {
  return findings.length > 0 || parts.some(({ answered_by }) => answered_by.length > 0);
}

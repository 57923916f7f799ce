import { groupBy } from "../collections.ts";
import { SEVERITY_LABELS } from "../findings/render.ts";
import { locationOf } from "../findings/types.ts";
import { codeSpan, plainText } from "../markdown/text.ts";
import { paragraphs, pluralize, section, shortSha } from "../wording.ts";
import type { AuditFinding, AuditReport } from "./report.ts";

const MAX_NAMED = 50;
const HINTS: Record<string, string> = { "over the budget": " Raise the limits, or audit these parts on their own." };

const spans = (names: string[]) => names.map(codeSpan).join(", ");

export function auditSummary({ findings, parts, failures, not_audited }: AuditReport): string {
  const blocking = findings.filter(({ severity }) => severity === "blocking").length;
  const answered = parts.filter(({ answered_by }) => answered_by.length > 0);
  const files = new Set(answered.flatMap((part) => part.files));
  for (const { path } of not_audited) files.delete(path);
  const found =
    findings.length === 0 ? "No findings" : `${pluralize(findings.length, "finding")} (${blocking} blocking)`;
  return [
    `${found} in ${pluralize(files.size, "file")}.`,
    not_audited.length > 0 && `Not audited: ${pluralize(not_audited.length, "file")}.`,
    failures.length > 0 && `The models had ${pluralize(failures.length, "failure")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function renderAudit(report: AuditReport): string {
  const { model_requests, tokens, cost_usd } = report.run;
  const cost = cost_usd === null ? "with no known price" : `$${cost_usd.toFixed(4)}`;
  const parts = report.parts.map(
    ({ name, files, answered_by }) =>
      `- ${codeSpan(name)}: ${pluralize(files.length, "file")}, answered by ${spans(answered_by) || "no model"}`,
  );
  const failures = report.failures.map(
    ({ model, part, message }) =>
      `- ${codeSpan(model)} on ${codeSpan(part)}: ${plainText(message.replace(/\s+/g, " "))}`,
  );
  const text = paragraphs(
    `# Audit of ${shortSha(report.commit)}`,
    `${auditSummary(report)} Findings are models' claims, and nothing has verified them.`,
    `Asked ${spans(report.models)}: ${pluralize(model_requests, "request")}, ${pluralize(tokens, "token")}, ${cost}.`,
    plainText(report.config_problem ?? ""),
    ...report.findings.map(renderFinding),
    section("## Parts", parts.join("\n")),
    section("## Failures", failures.join("\n")),
    section("## Not audited", notAudited(report).join("\n")),
  );
  return `${text}\n`;
}

function renderFinding(finding: AuditFinding): string {
  const { id, title, path, line, severity, confidence, body, advice, models, silent_models } = finding;
  const silent = silent_models.length > 0 ? `; not by ${spans(silent_models)}` : "";
  return paragraphs(
    `## ${id}. ${title}`,
    `${SEVERITY_LABELS[severity]} · ${codeSpan(locationOf({ path, line }))} · Confidence: ${confidence ?? "not given"}`,
    `${models.length > 1 ? "Agreed" : "Reported"} by ${spans(models)}${silent}.`,
    section("**Failing sequence**", body),
    section("**Advice**", advice),
  );
}

function notAudited({ not_audited }: AuditReport): string[] {
  return [...groupBy(not_audited, ({ reason }) => reason)].map(([reason, files]) => {
    const paths = files.map(({ path }) => path);
    const more = paths.length > MAX_NAMED ? `, and ${paths.length - MAX_NAMED} more that the JSON report lists` : "";
    return `- ${reason}: ${spans(paths.slice(0, MAX_NAMED))}${more}.${HINTS[reason] ?? ""}`;
  });
}

import { isUnread, type SkippedFile } from "../../domain/diff/types.ts";
import { byHand } from "../../domain/evidence/by-hand.ts";
import { type BlockOn, reproducedFirst } from "../../domain/evidence/types.ts";
import { evidenceRemarks, isExcused, isSuggestionTested } from "../../domain/findings/evidence-text.ts";
import { byHandText, proofText } from "../../domain/findings/render-proof.ts";
import type { Finding, Remark, Severity } from "../../domain/findings/types.ts";
import { WHOLE_FILE } from "../../domain/findings/types.ts";
import { storable } from "../../domain/markdown/characters.ts";
import { plainText } from "../../domain/markdown/text.ts";
import { isBlocked, openFindings, type Report } from "../../domain/report.ts";
import { environmentSteps } from "../../domain/review/environment-text.ts";
import { issueVerdict } from "../../domain/review/linked-issues.ts";
import { findingJson } from "../../domain/review/result.ts";
import { paragraphs } from "../../domain/wording.ts";
import { printableJson } from "./json.ts";
import { readableLines } from "./readable.ts";

const LEVELS: Record<Severity, string> = { blocking: "error", not_blocking: "warning" };
const RULES = [
  { id: "blocking", shortDescription: { text: "A problem that must be fixed before merging" } },
  { id: "not_blocking", shortDescription: { text: "A problem that need not hold up the merge" } },
];

export function formatSarif(report: Report): string {
  const failure = failureOf(report);
  const notifications = [...detailNotifications(report), ...report.files.skipped.map(skipNotification)];
  const invocation = {
    executionSuccessful: failure === null,
    toolExecutionNotifications:
      failure === null ? notifications : [{ level: "error", message: message(failure) }, ...notifications],
  };
  const results = openFindings(report)
    .toSorted(reproducedFirst)
    .map((each) => result(each, report.details?.blockOn));
  const run = {
    tool: { driver: { name: "Assay", rules: RULES } },
    invocations: [invocation],
    // In SARIF an empty list means that the tool looked and found nothing.
    results: failure !== null && results.length === 0 ? undefined : results,
    properties: { baseSha: report.baseSha, reviewedSha: report.reviewedSha },
  };
  return printableJson({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] });
}

/** Why the review is incomplete. A check that fails only on what it found is a complete review. */
function failureOf({ run, check, findings, files, details }: Report): string | null {
  const explained = check.conclusion === "success" || isBlocked({ findings, details });
  return run.error ?? (run.state === "ready" && explained && !files.skipped.some(isUnread) ? null : check.output.title);
}

function result(finding: Finding, blockOn: BlockOn | undefined) {
  const artifactLocation = artifact(finding.path);
  const region = { startLine: finding.startLine ?? finding.line, endLine: finding.line };
  // A region would be read as lines of the new file, where the removed code is gone.
  const removed = finding.side === "LEFT";
  const hasLine = finding.line !== WHOLE_FILE;
  const note = removed && hasLine ? `This is about line ${finding.line} of the file before the change.` : "";
  const markdown = paragraphs(
    finding.title,
    note,
    finding.body,
    plainText(evidenceRemarks(finding, blockOn).join(" ")),
  );
  const manual = finding.evidence && byHand(finding.evidence);
  const proof = paragraphs(finding.evidence && proofText(finding.evidence), manual && byHandText(manual));
  const { evidence, by_hand } = findingJson(finding, blockOn);
  const description = isSuggestionTested(finding) ? message("Tested: with this change, the proof passes.") : undefined;
  const replacement = { deletedRegion: region, insertedContent: { text: finding.suggestion } };
  return {
    ruleId: finding.severity,
    // Code scanning fails a pull request on an error.
    level: isExcused(finding, blockOn) ? "warning" : LEVELS[finding.severity],
    message: {
      ...message(readableLines(markdown, Number.POSITIVE_INFINITY).join("\n")),
      markdown: doubleBraces(paragraphs(markdown, proof)),
    },
    locations: [{ physicalLocation: { artifactLocation, region: hasLine && !removed ? region : undefined } }],
    fixes:
      finding.suggestion === null || removed
        ? undefined
        : [{ description, artifactChanges: [{ artifactLocation, replacements: [replacement] }] }],
    properties: { id: finding.id, side: finding.side, ...(evidence && { evidence, byHand: by_hand }) },
  };
}

function detailNotifications({ details }: Report) {
  const unmet = (details?.preMerge ?? []).filter(({ passed }) => !passed);
  return [
    ...unmet.map(({ name, mode, reason }) => ({ level: mode, message: message(`Pre-merge check ${name}: ${reason}`) })),
    ...(details?.notes ?? []).map((note) => ({ level: "warning", message: message(note) })),
    ...(details?.remarks ?? []).map(remarkNotification),
    ...(details?.issues ?? []).map((issue) => ({
      level: "note",
      message: message(`${issue.ref}: ${issueVerdict(issue)}`),
    })),
    ...(details?.guidance?.unused ?? []).map((text) => ({ level: "note", message: message(text) })),
    ...environmentSteps(details?.environment).map(({ name, command, state, result, log }) => ({
      level: state === "passed" ? "note" : "warning",
      message: message(`${name}: ${result}`),
      properties: { command, log },
    })),
  ];
}

/** Not a result, which code scanning would show in the diff. */
function remarkNotification({ path, line, kind, title }: Remark) {
  const region = line === WHOLE_FILE ? undefined : { startLine: line };
  return {
    level: "note",
    message: message(`Remark (${kind}): ${readableLines(title, Number.POSITIVE_INFINITY).join(" ")}`),
    locations: [{ physicalLocation: { artifactLocation: artifact(path), region } }],
  };
}

function skipNotification(file: SkippedFile) {
  return {
    level: isUnread(file) ? "error" : "note",
    message: message(`Skipped ${file.path}: ${file.reason}`),
    locations: [{ physicalLocation: { artifactLocation: artifact(file.path) } }],
  };
}

function artifact(path: string) {
  return { uri: storable(path).split("/").map(encodeURIComponent).join("/"), uriBaseId: "%SRCROOT%" };
}

function message(text: string) {
  return { text: doubleBraces(text) };
}

/** SARIF reads `{0}` in a message as a placeholder, and has literal braces doubled (section 3.11.5). */
function doubleBraces(text: string): string {
  return text.replace(/[{}]/g, "$&$&");
}

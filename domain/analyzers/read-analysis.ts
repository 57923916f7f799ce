import { createHash } from "node:crypto";
import { z } from "zod";
import type { FileDiff } from "../diff/types.ts";
import type { Candidate } from "../findings/types.ts";
import { parseObject } from "../json.ts";
import { shorten, storable } from "../markdown/characters.ts";
import { codeSpan, plainText } from "../markdown/text.ts";
import { addedLines, type Passage, passagesOf } from "./passages.ts";
import { type AnalyzerReport, type LintHit, MAX_FINDINGS_PER_ANALYZER, type SecretHit } from "./protocol.ts";
import { type Redact, redactor } from "./redactor.ts";

const index = z.int().nonnegative();
const hit = z.object({ passage: index, rule: z.string().regex(/^[\w/-]{1,100}$/) });
const reportSchema: z.ZodType<AnalyzerReport> = z.object({
  secrets: z.array(hit.extend({ start: index, end: index })),
  lints: z.array(hit.extend({ line: index, message: z.string() })).nullable(),
});

const ON_ADDED_LINE = { id: null, startLine: null, side: "RIGHT", suggestion: null } as const;
const MESSAGE_CHARACTERS = 600;

export interface Analysis {
  candidates: Candidate[];
  /** Every secret in the diffs, on whatever kind of line. Pass them to `redactor`. */
  secrets: string[];
  /** Set when oxlint could not run. */
  isUnlinted?: true;
}

/** `diffs` are the ones that the analyzers were launched with. Null: the output is unusable. */
export function readAnalysis(stdout: string, diffs: FileDiff[]): Analysis | null {
  const passages = passagesOf(diffs);
  const report = readReport(stdout, passages);
  if (!report) return null;
  const onePerLine = new Map<string, Candidate>();
  for (const { found, passage, secret } of report.secrets) {
    const line = firstAddedLine(passage, found);
    if (line === null) continue;
    const place = `${line} ${passage.path}`;
    const mark = createHash("sha256")
      .update(`${onePerLine.get(place)?.mark ?? ""}${secret}`)
      .digest("base64url");
    onePerLine.set(place, leak(passage.path, line, found, mark));
  }
  const secrets = distinct(report.secrets);
  const redact = redactor(secrets);
  const lints = (report.lints ?? []).flatMap((found) => {
    const passage = passages[found.passage];
    return passage && addedLines(passage).includes(found.line) ? [lint(passage.path, found, redact)] : [];
  });
  const candidates = [...capped([...onePerLine.values()]), ...capped(lints)];
  return { candidates, secrets, ...(report.lints === null && { isUnlinted: true }) };
}

/** The secrets in the texts that secretlint was launched with. Null: the output is unusable. */
export function readSecrets(stdout: string, texts: { text: string }[]): string[] | null {
  const report = readReport(stdout, texts);
  return report && distinct(report.secrets);
}

function readReport<Text extends { text: string }>(stdout: string, passages: Text[]) {
  const report = reportSchema.safeParse(parseObject(stdout)).data;
  if (!report) return null;
  const secrets = report.secrets.flatMap((found) => {
    const passage = passages[found.passage];
    if (!passage || found.start >= found.end || found.end > passage.text.length) return [];
    return [{ found, passage, secret: storable(passage.text.slice(found.start, found.end)) }];
  });
  return secrets.length === report.secrets.length ? { secrets, lints: report.lints } : null;
}

function distinct(hits: { secret: string }[]): string[] {
  return [...new Set(hits.map(({ secret }) => secret))];
}

function firstAddedLine({ lines }: Passage, { start, end }: SecretHit): number | null {
  let offset = 0;
  for (const { kind, newLine, text } of lines) {
    if (offset >= end) break;
    if (kind === "added" && offset + text.length > start) return newLine;
    offset += text.length + 1;
  }
  return null;
}

function leak(path: string, line: number, { rule }: SecretHit, mark: string): Candidate {
  const body = `The secretlint rule ${codeSpan(rule)} found a credential here. Revoke it, since it stays in the history once the line is gone, and load its replacement from outside the repository.`;
  return { ...ON_ADDED_LINE, path, line, severity: "blocking", title: `Secret in the change (${rule})`, body, mark };
}

function lint(path: string, { line, rule, message }: LintHit, redact: Redact): Candidate {
  // Once it is escaped or cut, a secret can no longer be matched.
  const body = plainText(shorten(redact(message), MESSAGE_CHARACTERS));
  return { ...ON_ADDED_LINE, path, line, severity: "not_blocking", title: `oxlint: ${rule}`, body };
}

function capped(candidates: Candidate[]): Candidate[] {
  const kept = candidates.slice(0, MAX_FINDINGS_PER_ANALYZER);
  const last = kept.at(-1);
  if (!last || kept.length === candidates.length) return kept;
  const note = `This analyzer has more findings than the ${kept.length} shown.`;
  return kept.with(-1, { ...last, body: `${last.body}\n\n${note}` });
}

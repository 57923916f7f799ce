import { spawn } from "node:child_process";
import { lstatSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import {
  type AnalyzerOrder,
  type LintHit,
  MAX_FINDINGS_PER_ANALYZER,
  scriptExtension,
} from "../../domain/analyzers/protocol.ts";
import { decodeText } from "../../domain/diff/text.ts";
import { OXLINT_CONFIG } from "./oxlint-config.ts";

interface Diagnostic {
  /** Such as `eslint(use-isnan)`. A syntax error has none, or one of another form. */
  code?: string;
  message: string;
  help?: string;
  filename: string;
  labels: { span: { offset: number } }[];
}

interface Copy {
  passage: number;
  bytes: Buffer;
  lines: Set<number>;
}

/** oxlint sees only numbered copies in a folder of ours, so no name or file of the change can configure it. */
function copyScripts({ passages }: AnalyzerOrder, folder: string): Map<string, Copy> {
  const copies = new Map<string, Copy>();
  for (const [passage, { path, lint }] of passages.entries()) {
    if (lint.length === 0 || !lstatSync(path, { throwIfNoEntry: false })?.isFile()) continue;
    const source = decodeText(readFileSync(path))?.text ?? "";
    const bytes = Buffer.from(source.replace(/\b(es|ox)lint(?=-disable|-enable|\s)/g, "$1lin_"));
    const name = `${passage}${scriptExtension(path)}`;
    writeFileSync(join(folder, name), bytes);
    copies.set(name, { passage, bytes, lines: new Set(lint) });
  }
  return copies;
}

/** As git counts lines. oxlint's own count also breaks at a lone carriage return. */
function lineAt(bytes: Buffer, offset: number): number {
  let line = 1;
  for (let at = bytes.indexOf(10); at >= 0 && at < offset; at = bytes.indexOf(10, at + 1)) line++;
  return line;
}

function hitOf({ code = "", message, help, labels }: Diagnostic, { passage, bytes, lines }: Copy): LintHit[] {
  const rule = /^[a-z-]+\(([a-z][\w-]*)\)$/.exec(code)?.[1];
  const line = labels.map(({ span }) => lineAt(bytes, span.offset)).findLast((number) => lines.has(number));
  return rule && line ? [{ passage, rule, line, message: help ? `${message}\n\n${help}` : message }] : [];
}

/** Returns one hit past the cap at most, which tells the host that there are more. */
export async function runOxlint(order: AnalyzerOrder, program: string | undefined): Promise<LintHit[]> {
  if (order.passages.every(({ lint }) => lint.length === 0)) return [];
  if (!program) throw new Error("it has no build for Linux in this installation");
  const folder = mkdtempSync("/tmp/oxlint-");
  const copies = copyScripts(order, folder);
  if (copies.size === 0) return [];
  writeFileSync(join(folder, "config.json"), JSON.stringify(OXLINT_CONFIG));
  const flags = ["--config=config.json", "--disable-nested-config", "--no-ignore", "--format=json", "--threads=2"];
  const child = spawn(process.execPath, [program, ...flags], { cwd: folder, stdio: ["ignore", "pipe", "ignore"] });
  const output = await text(child.stdout);
  if (!output.startsWith("{")) throw new Error("it ended without a report");
  const diagnostics: Diagnostic[] = JSON.parse(output).diagnostics;
  return diagnostics
    .flatMap((diagnostic) => {
      const copy = copies.get(diagnostic.filename);
      return copy ? hitOf(diagnostic, copy) : [];
    })
    .sort((a, b) => a.passage - b.passage || a.line - b.line || a.rule.localeCompare(b.rule))
    .slice(0, MAX_FINDINGS_PER_ANALYZER + 1);
}

import { spawn } from "node:child_process";
import { lstatSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { type Analyzer, type ChangedFile, type Problem, scriptExtension } from "../../domain/analyzers/protocol.ts";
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
  path: string;
  bytes: Buffer;
  lines: Set<number>;
}

/** oxlint sees only numbered copies in a folder of ours, so no name or file of the change can configure it. */
function copyScripts(scripts: ChangedFile[], folder: string): Map<string, Copy> {
  const copies = new Map<string, Copy>();
  for (const [index, { path, addedLines }] of scripts.entries()) {
    if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) continue;
    const source = decodeText(readFileSync(path))?.text ?? "";
    const bytes = Buffer.from(source.replace(/\b(es|ox)lint(?=-disable|-enable|\s)/g, "$1lin_"));
    const name = `${index}${scriptExtension(path)}`;
    writeFileSync(join(folder, name), bytes);
    copies.set(name, { path, bytes, lines: new Set(addedLines.map(({ line }) => line)) });
  }
  return copies;
}

/** As git counts lines. oxlint's own count also breaks at a lone carriage return. */
function lineAt(bytes: Buffer, offset: number): number {
  let line = 1;
  for (let at = bytes.indexOf(10); at >= 0 && at < offset; at = bytes.indexOf(10, at + 1)) line++;
  return line;
}

function problemOf({ code = "", message, help, labels }: Diagnostic, { path, bytes, lines }: Copy): Problem[] {
  const rule = /^[a-z-]+\(([a-z][\w-]*)\)$/.exec(code)?.[1];
  const line = labels.map(({ span }) => lineAt(bytes, span.offset)).findLast((number) => lines.has(number));
  return rule && line ? [{ path, rule, line, message: help ? `${message}\n\n${help}` : message }] : [];
}

async function findProblems(files: ChangedFile[]): Promise<Problem[]> {
  const scripts = files.filter(({ path }) => scriptExtension(path));
  if (scripts.length === 0) return [];
  const program = process.env.ASSAY_OXLINT;
  if (!program) throw new Error("it has no build for Linux in this installation");
  const folder = mkdtempSync("/tmp/oxlint-");
  const copies = copyScripts(scripts, folder);
  if (copies.size === 0) return [];
  writeFileSync(join(folder, "config.json"), JSON.stringify(OXLINT_CONFIG));
  const flags = ["--config=config.json", "--disable-nested-config", "--no-ignore", "--format=json", "--threads=2"];
  const child = spawn(process.execPath, [program, ...flags], { cwd: folder, stdio: ["ignore", "pipe", "ignore"] });
  const output = await text(child.stdout);
  if (!output.startsWith("{")) throw new Error("it ended without a report");
  const diagnostics: Diagnostic[] = JSON.parse(output).diagnostics;
  return diagnostics.flatMap((diagnostic) => {
    const copy = copies.get(diagnostic.filename);
    return copy ? problemOf(diagnostic, copy) : [];
  });
}

export const oxlint: Analyzer = { name: "oxlint", findProblems };

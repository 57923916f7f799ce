import picocolors from "picocolors";
import type { Check } from "../../domain/check.ts";
import type { Finding } from "../../domain/findings/types.ts";
import { shorten, withoutControls } from "../../domain/markdown/characters.ts";
import { shortSha } from "../../domain/wording.ts";
import { terminalOptions } from "../output/format.ts";
import { indent } from "../output/readable.ts";
import { findingLines } from "../output/text-finding.ts";
import type { Progress } from "../progress.ts";

const INSET = "   ";

/** Prints the demo's story on standard output. */
export class Narrator {
  private readonly colors = picocolors.createColors(terminalOptions().color);
  private readonly width = Math.min(terminalOptions().width, 100) - INSET.length;

  constructor(private readonly progress: Progress) {}

  heading(text: string, doing: string): void {
    this.print([this.colors.bold(text)], "");
    this.progress.showDoing(doing);
  }

  steps(lines: string[]): void {
    this.print(lines.map((line) => this.colors.dim(shorten(withoutControls(line), this.width))));
  }

  finding(finding: Finding): void {
    this.print(findingLines(finding, this.colors, this.width, { hasNoCheckout: true }));
  }

  commit(sha: string, summary: string, patch: string): void {
    const { red, green, cyan } = this.colors;
    const changed = patch.split("\n").filter((line) => /^[-+](?![-+]{2})/.test(line));
    this.print([
      `${cyan(shortSha(sha))}  ${summary.trim()}`,
      ...changed.map((line) => (line[0] === "+" ? green : red)(line)),
    ]);
  }

  reply({ path, line, body }: { path: string; line: number; body: string }): void {
    this.print([`Reply on ${this.colors.cyan(`${path}:${line}`)}: ${body}`]);
  }

  check(check: Check | undefined): void {
    if (!check) return;
    const { bold, green, red } = this.colors;
    const text = `${check.name}: ${check.output.title}`;
    this.print([bold(check.conclusion === "success" ? green(`✔ ${text}`) : red(`✖ ${text}`))]);
  }

  closing(): void {
    this.print(
      ['Next: "assay review" reviews a change of yours with a real model, and "assay serve" runs the service.'],
      "",
    );
  }

  private print(lines: string[], inset = INSET): void {
    this.progress.clear();
    process.stdout.write(`\n${indent(lines, inset).join("\n")}\n`);
  }
}

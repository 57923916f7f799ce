import { shorten, withoutControls } from "../domain/markdown/characters.ts";
import type { TranscriptEntry } from "../domain/report.ts";
import type { RunStep } from "../domain/run.ts";
import { addUsage, formatUsage, formatUsd, NO_USAGE, type Usage } from "../domain/spend/budget.ts";
import { pluralize } from "../domain/wording.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const ERASE_LINE = "\r\u001b[2K";
const MAX_AGENT_LINES = 1000;
const MAX_LINE_LENGTH = 160;

/** How a command is followed and stopped. */
export interface Watch {
  progress: Progress;
  signal: AbortSignal;
}

/** Tells what is happening on standard error. On a terminal, the last line shows the step, the files and the spend. */
export class Progress {
  private readonly isLive: boolean;
  private readonly startedAt = Date.now();
  private readonly timer: NodeJS.Timeout | undefined;
  private doing = "";
  private files: RunStep["files"] = null;
  private readonly byGrant = new Map<string, Usage>();
  private usage = NO_USAGE;
  private partial = "";
  private agentLines = 0;

  constructor(private readonly stream: NodeJS.WriteStream = process.stderr) {
    this.isLive = stream.isTTY && process.env.TERM !== "dumb";
    if (this.isLive) this.timer = setInterval(() => this.draw(), 100).unref();
  }

  readonly line = (text: string): void => {
    this.stream.write(`${this.isLive ? ERASE_LINE : ""}${withoutControls(text)}\n`);
    this.draw();
  };

  /** A step that a log should record too. */
  status(text: string): void {
    if (!this.isLive) this.line(text);
    this.showDoing(text);
  }

  /** The step, the files done and the spend so far, on one line. */
  get summary(): string {
    const { doing, files, usage } = this;
    return [
      doing,
      files && `${files.done.toLocaleString("en-US")} of ${pluralize(files.total, "file")}`,
      usage.requests > 0 &&
        `${pluralize(usage.requests, "request")} · ${usage.usd === null ? pluralize(usage.tokens, "token") : formatUsd(usage.usd)}`,
    ]
      .filter(Boolean)
      .join(" · ");
  }

  showDoing(name: string): void {
    this.onStep({ name, files: null });
  }

  onStep({ name, files }: RunStep): void {
    this.doing = name;
    this.files = files;
    this.draw();
  }

  onOutput(stream: TranscriptEntry["stream"], text: string): void {
    if (stream === "system") this.line(text.trimEnd());
    if (stream !== "stderr") return;
    const lines = (this.partial + text).split("\n");
    this.partial = (lines.pop() ?? "").slice(0, MAX_LINE_LENGTH);
    for (const line of lines) {
      if (line.trim() !== "" && this.agentLines++ < MAX_AGENT_LINES) this.line(`  ${shorten(line, MAX_LINE_LENGTH)}`);
    }
  }

  onSpend(grantId: string, spent: Usage): void {
    const usage = [...this.byGrant.set(grantId, spent).values()].reduce(addUsage);
    this.usage = usage;
    if (!this.isLive) this.line(`  spent so far: ${formatUsage(usage)}`);
  }

  end(): void {
    clearInterval(this.timer);
    this.clear();
  }

  /** Takes the live line away, so that other output can be written. */
  clear(): void {
    this.doing = "";
    if (this.isLive) this.stream.write(ERASE_LINE);
  }

  private draw(): void {
    if (!this.isLive || this.doing === "") return;
    const elapsed = Date.now() - this.startedAt;
    const text = `${FRAMES[Math.floor(elapsed / 100) % FRAMES.length]} ${Math.floor(elapsed / 1000)} s · ${this.summary}`;
    this.stream.write(ERASE_LINE + shorten(text, (this.stream.columns || 80) - 1));
  }
}

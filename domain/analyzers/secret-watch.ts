import { createHash } from "node:crypto";
import { storable } from "../markdown/characters.ts";
import { findSecrets } from "./find-secrets.ts";
import { type Redact, Redactor } from "./redactor.ts";

/** Text is searched a window at a time, so that no rule's cost can grow faster than the text. */
const WINDOW = 32_000;
/** Longer than any key, so that one window holds it whole. */
const OVERLAP = 8000;
/** secretlint knows a key only as it is saved. An agent reads one with line numbers, in a diff, or without its end. */
const PRIVATE_KEY = /-----BEGIN[A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(.*?)(?=(-----END)|-----BEGIN|$)/gs;
const KEY_LINE = /[A-Za-z0-9+/]{40,}={0,2}/g;
/** Whole groups of four, counted from the line's end, which leaves out a diff's `+`. */
const SHORT_KEY_LINE = /(?:[A-Za-z0-9+/]{4})+[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]{2}(?=["'\\\r\n])/;
const MAX_KEY_LINE_GAP = 300;

/** Learns the secrets in whatever an agent reads or writes, so that each is redacted wherever it came from. */
export class SecretWatch {
  /** Those that were not known at the start. */
  readonly found: string[] = [];
  readonly redact: Redact;
  readonly #redactor: Redactor;
  readonly #known: Set<string>;
  /** Each model request repeats the conversation so far. */
  readonly #searched = new Set<string>();

  /** `pause` is awaited between windows, to let other work run. */
  constructor(
    known: string[],
    private readonly pause: () => Promise<unknown>,
  ) {
    this.#known = new Set(known);
    this.#redactor = new Redactor(known);
    this.redact = this.#redactor.redact;
  }

  async learn(text: string): Promise<void> {
    for (let at = 0; at === 0 || at + OVERLAP < text.length; at += WINDOW - OVERLAP) {
      if (at > 0) await this.pause();
      const window = text.slice(at, at + WINDOW);
      const hits = await findSecrets([{ path: "text", text: window }]);
      const keyLines = [...window.matchAll(PRIVATE_KEY)].flatMap(([, body = "", end]) =>
        keyLinesIn(body, Boolean(end)),
      );
      for (const secret of [...hits.map(({ start, end }) => window.slice(start, end)), ...keyLines]) this.#add(secret);
    }
  }

  /** `redact` for a text that may be megabytes long. No secret is matched across a line's end. */
  async redactInTurns(text: string): Promise<string> {
    let shown = "";
    for (let at = 0; at < text.length; ) {
      if (at > 0) await this.pause();
      const end = text.indexOf("\n", at + WINDOW) + 1 || text.length;
      shown += this.redact(text.slice(at, end));
      at = end;
    }
    return shown;
  }

  /** Learns from each string in a parsed JSON value, whose escapes would hide a secret from the rules. */
  async learnFromJson(value: unknown): Promise<void> {
    const fresh: string[] = [];
    const pending = [value];
    while (pending.length > 0) {
      const item = pending.pop();
      if (typeof item === "object" && item !== null) for (const each of Object.values(item)) pending.push(each);
      if (typeof item !== "string") continue;
      const mark = item.length > 100 ? createHash("sha256").update(item).digest("base64") : item;
      if (!this.#searched.has(mark)) fresh.push(item);
      this.#searched.add(mark);
    }
    if (fresh.length > 0) await this.learn(fresh.join("\n"));
  }

  #add(text: string): void {
    const secret = storable(text);
    if (this.#known.has(secret)) return;
    this.#known.add(secret);
    this.found.push(secret);
    this.#redactor.add(secret);
  }
}

/** The end of a stream's text that must be searched again with what follows, as it starts a key that has not ended. */
export function openKeyIn(text: string): string {
  const tail = text.slice(-OVERLAP);
  const start = tail.lastIndexOf("-----BEGIN");
  return start < 0 || tail.includes("-----END", start) ? "" : tail.slice(start);
}

/** Code that only names the armour goes on with other words, so the lines must follow it, and each other, closely. */
function keyLinesIn(body: string, hasEnd: boolean): string[] {
  const lines: string[] = [];
  let end = 0;
  for (const { 0: line, index } of body.matchAll(KEY_LINE)) {
    if (index - end > MAX_KEY_LINE_GAP) break;
    lines.push(line);
    end = index + line.length;
  }
  const mayHaveShortLine = hasEnd && lines.length > 0 && body.length - end <= MAX_KEY_LINE_GAP;
  return [...lines, ...((mayHaveShortLine && SHORT_KEY_LINE.exec(body.slice(end))) || [])];
}

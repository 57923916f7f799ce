import { REDACTED } from "../wording.ts";

/** A shorter piece, such as the last line of a key, also occurs inside harmless words. */
const DISTINCT_LENGTH = 8;
/** This much of a token gives it away, wherever a length limit or a model has cut it. */
const STRETCH = 12;
const TOKEN = new RegExp(`[\\w+/=-]{${STRETCH},}`, "g");
/** A stretch such as `com/services` or `integration-` is also in ordinary text. */
const WORDS = /^[a-z_/-]+$/;
/** What stands for a password in examples and scripts: a word, a variable's name or `<password>`. */
const PLACEHOLDER = /^(?:[a-z]{1,16}|[A-Z_]+|<.*>)$/;
/** Bounds memory. Secrets past it are matched only whole. */
const MAX_STRETCHES = 500_000;
/** A longer line of a secret is matched in pieces of this length, which bounds the work at each place in a text. */
const PIECE = /.{1,200}/gs;
const LOGIN = /:\/\/([^:/\s]{1,256}):([^@\s]{1,256})@/;

export type Redact = (text: string) => string;

export function redactor(secrets: readonly string[]): Redact {
  return new Redactor(secrets).redact;
}

/** Replaces each secret, each line of one, and each long stretch of its tokens. More secrets do not make it slower. */
export class Redactor {
  readonly #stretches = new Set<string>();
  readonly #pieces = new Set<string>();
  /** How the pieces start, to each multiple of `DISTINCT_LENGTH` characters. */
  readonly #starts = new Set<string>();
  /** By character code, whether a piece starts with it. Most places in a text need no more than this. */
  readonly #isFirst = new Uint8Array(2 ** 16);
  readonly #shortLengths = new Set<number>();

  constructor(secrets: readonly string[]) {
    for (const secret of secrets) this.add(secret);
  }

  add(secret: string): void {
    const login = LOGIN.exec(secret)?.slice(1).join(":");
    for (const line of piecesOf(secret)) {
      // The user, the host and the path beside a password are no secret.
      const tokens =
        line === login || LOGIN.test(line) || this.#stretches.size > MAX_STRETCHES ? null : line.match(TOKEN);
      let isCovered = tokens?.[0] === line;
      for (const token of tokens ?? []) {
        for (let at = 0; at + STRETCH <= token.length; at++) {
          const stretch = token.slice(at, at + STRETCH);
          if (WORDS.test(stretch)) isCovered = false;
          else this.#stretches.add(stretch);
        }
      }
      if (isCovered) continue;
      for (const piece of line.match(PIECE) ?? []) {
        this.#pieces.add(piece);
        this.#isFirst[piece.charCodeAt(0)] = 1;
        if (piece.length < DISTINCT_LENGTH) this.#shortLengths.add(piece.length);
        for (let end = DISTINCT_LENGTH; end <= piece.length; end += DISTINCT_LENGTH)
          this.#starts.add(piece.slice(0, end));
      }
    }
  }

  readonly redact: Redact = (text) => {
    const rest = this.#pieces.size > 0 ? this.#withoutPieces(text) : text;
    return this.#stretches.size > 0 ? rest.replace(TOKEN, (token) => withoutStretches(token, this.#stretches)) : rest;
  };

  #withoutPieces(text: string): string {
    let shown = "";
    let copied = 0;
    for (let at = 0; at < text.length; ) {
      const length = this.#isFirst[text.charCodeAt(at)] ? this.#pieceAt(text, at) : 0;
      if (length > 0) {
        shown += text.slice(copied, at) + REDACTED;
        copied = at + length;
      }
      at += length || 1;
    }
    return shown + text.slice(copied);
  }

  /** The length of the longest piece that starts here, or 0. */
  #pieceAt(text: string, at: number): number {
    const room = text.length - at;
    let reach = DISTINCT_LENGTH;
    while (reach <= room && this.#starts.has(text.slice(at, at + reach))) reach += DISTINCT_LENGTH;
    for (let length = Math.min(reach - 1, room); length >= DISTINCT_LENGTH; length--)
      if (this.#pieces.has(text.slice(at, at + length))) return length;
    let longest = 0;
    for (const length of this.#shortLengths) {
      const isPiece = length > longest && length <= room && this.#pieces.has(text.slice(at, at + length));
      if (isPiece && !/\w/.test(text.charAt(at - 1) + text.charAt(at + length))) longest = length;
    }
    return longest;
  }
}

function piecesOf(secret: string): string[] {
  // The armour of a key is the same for all keys. In a string literal, its line breaks are escaped.
  const lines = secret.split(/-----(?:BEGIN|END)[A-Z ]*-----|\\{1,8}[rn]|\n/).map((line) => line.trim());
  const [, user, password = ""] = LOGIN.exec(secret) ?? [];
  const isWord = password.length < DISTINCT_LENGTH || PLACEHOLDER.test(password);
  const login = user ? [`${user}:${password}`, ...(isWord ? [] : [password])] : [];
  return [...lines, ...login].filter((piece) => /\w/.test(piece));
}

function withoutStretches(token: string, stretches: Set<string>): string {
  let shown = "";
  let hiddenUntil = 0;
  for (let at = 0; at + STRETCH <= token.length; at++) {
    if (!stretches.has(token.slice(at, at + STRETCH))) continue;
    if (at >= hiddenUntil) shown += token.slice(hiddenUntil, at) + REDACTED;
    hiddenUntil = at + STRETCH;
  }
  return shown + token.slice(hiddenUntil);
}

const REDACTED = "[redacted]";
/** A shorter piece, such as the last line of a key, also occurs inside harmless words. */
const DISTINCT_LENGTH = 8;
/** This much of a token gives it away, wherever a length limit or a model has cut it. */
const STRETCH = 12;
const TOKEN = new RegExp(`[\\w+/=-]{${STRETCH},}`, "g");
/** Bounds memory. Secrets past it are matched only whole. */
const MOST_STRETCHES = 500_000;
const LOGIN = /:\/\/([^:/\s]+):([^@\s]+)@/;

export type Redact = (text: string) => string;

/** Replaces each secret, each line of one, and each long stretch of its tokens. */
export function redactor(secrets: readonly string[]): Redact {
  if (secrets.length === 0) return (text) => text;
  const stretches = new Set<string>();
  const whole: string[] = [];
  for (const piece of new Set(secrets.flatMap(piecesOf))) {
    // The host and the path beside a password are no secret.
    const tokens = LOGIN.test(piece) || stretches.size > MOST_STRETCHES ? null : piece.match(TOKEN);
    for (const token of tokens ?? [])
      for (let at = 0; at + STRETCH <= token.length; at++) stretches.add(token.slice(at, at + STRETCH));
    if (tokens?.[0] !== piece) whole.push(piece);
  }
  whole.sort((a, b) => b.length - a.length);
  return (text) => whole.reduce(without, text).replace(TOKEN, (token) => withoutStretches(token, stretches));
}

function piecesOf(secret: string): string[] {
  // The armour of a key is the same for all keys. In a string literal, its line breaks are escaped.
  const lines = secret.split(/-----(?:BEGIN|END)[A-Z ]*-----|\\+[rn]|\n/).map((line) => line.trim());
  const [, user, password = ""] = LOGIN.exec(secret) ?? [];
  const isWord = password.length < DISTINCT_LENGTH || /^[a-z]+$/.test(password);
  const login = user ? [`${user}:${password}`, ...(isWord ? [] : [password])] : [];
  return [...lines, ...login].filter((piece) => /\w/.test(piece));
}

function without(text: string, piece: string): string {
  if (piece.length >= DISTINCT_LENGTH) return text.replaceAll(piece, REDACTED);
  return text.replaceAll(piece, (_, at: number, whole: string) => {
    const neighbours = whole.charAt(at - 1) + whole.charAt(at + piece.length);
    return /\w/.test(neighbours) ? piece : REDACTED;
  });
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

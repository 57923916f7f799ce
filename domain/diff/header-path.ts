export const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

/** Reads `a/PATH` or `b/PATH` in a diff's header, which git quotes as C would when it has to. */
export function headerPath(written: string): string {
  if (!written.startsWith('"')) return written.slice("a/".length);
  const bytes = Buffer.from(written.slice('"a/'.length, -1))
    .toString("latin1")
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, "latin1").toString();
}

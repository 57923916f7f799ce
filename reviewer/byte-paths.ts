// A file's name need not be UTF-8, so paths are handled as bytes, or as Latin-1 text, which keeps every byte.

export const childPath = (folder: Buffer, name: Buffer) => Buffer.concat([folder, Buffer.from("/"), name]);

/** The rows of a program's `-z` output, as Latin-1. */
export const rowsOf = (output: Buffer) => output.toString("latin1").split("\0").slice(0, -1);

export const joinRows = (rows: string[]) => Buffer.from(rows.map((row) => `${row}\0`).join(""), "latin1");

export const asLatin1 = (path: string) => Buffer.from(path).toString("latin1");

/** `a`, `a/b` and `a/b/c` for the last of these. */
export function prefixesOf(path: string): string[] {
  const names = path.split("/").filter(Boolean);
  return names.map((_, index) => names.slice(0, index + 1).join("/"));
}

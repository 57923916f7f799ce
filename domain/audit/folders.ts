import { groupBy, packIntoBins } from "../collections.ts";
import { shorten } from "../markdown/characters.ts";
import type { AuditFile, AuditPart } from "./plan.ts";

/** About 35,000 tokens, which a small model still reads with care. */
export const MAX_PART_BYTES = 120_000;
/** A smaller part is merged with others, since each part costs a jail and a prompt. */
const TINY_BYTES = 30_000;
export const ROOT = ".";

const bytesOf = (items: { bytes: number }[]) => items.reduce((sum, { bytes }) => sum + bytes, 0);
const binsOf = <Item extends { bytes: number }>(items: Item[]) =>
  packIntoBins(items, ({ bytes }) => bytes, MAX_PART_BYTES);

/** One part, or numbered pieces of it when it is too large. */
export function splitPart(name: string, files: AuditFile[]): AuditPart[] {
  return binsOf(files).map((bin, index, { length }) => ({
    name: length === 1 ? name : `${name} (${index + 1}/${length})`,
    paths: bin.map(({ path }) => path),
    bytes: bytesOf(bin),
  }));
}

/** The files by the subfolder that holds them. Those that lie in `folder` itself go under its own name. */
export function bySubfolder(folder: string, files: AuditFile[]): Map<string, AuditFile[]> {
  return groupBy(files, ({ path }) => {
    const end = path.indexOf("/", folder === ROOT ? 0 : folder.length + 1);
    return end === -1 ? folder : path.slice(0, end);
  });
}

/** `files` all lie below `folder`. A huge folder is split by its subfolders, and tiny ones are merged. */
export function partsByFolder(folder: string, files: AuditFile[]): AuditPart[] {
  if (folder !== ROOT && bytesOf(files) <= MAX_PART_BYTES) return splitPart(folder, files);
  const parts = [...bySubfolder(folder, files)].flatMap(([name, own]) =>
    name === folder ? splitPart(name, own) : partsByFolder(name, own),
  );
  const merged = binsOf(parts.filter(({ bytes }) => bytes < TINY_BYTES)).map((bin) => ({
    name: shorten(bin.map(({ name }) => name).join(", "), 200),
    paths: bin.flatMap(({ paths }) => paths),
    bytes: bytesOf(bin),
  }));
  return [...parts.filter(({ bytes }) => bytes >= TINY_BYTES), ...merged];
}

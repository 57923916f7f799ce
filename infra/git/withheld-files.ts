import { createHash } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { objectFormatOf } from "./git.ts";
import { streamRows } from "./list-files.ts";
import type { Mirror } from "./mirror.ts";

const PLACEHOLDER = "[This file is withheld by the repository's path_filters.]\n";
const PLACEHOLDER_OBJECT = `blob ${PLACEHOLDER.length}\0${PLACEHOLDER}`;

interface ObjectPartition {
  /** The objects that the clone gets, one id on each line. */
  kept: Buffer;
  /** The blobs that it does not get. */
  hidden: Set<string>;
  /** The head's withheld files. A path is in Latin-1, which keeps every byte of a name that is not UTF-8. */
  files: { path: string; oid: string }[];
}

/**
 * Splits a clone's objects into kept and hidden. A blob with a withheld path is hidden, unless a tip also has it under
 * another. `tips` starts with the head. `lower` is a clone that this one will lie over, whose objects are left out.
 */
export async function partitionObjects(
  mirror: Mirror,
  tips: string[],
  isWithheld: (path: string) => boolean,
  lower?: { folder: string; commit: string },
): Promise<ObjectPartition> {
  const matches = (latin1: string) => isWithheld(Buffer.from(latin1, "latin1").toString());
  const lowerRefs = lower ? await readFile(join(lower.folder, ".git", "packed-refs"), "utf8") : "";
  const inherited: string[] = lowerRefs.match(/(?<=refs\/replace\/)\w+/g) ?? [];
  const hidden = new Set(inherited);
  const needed = new Set<string>();
  const files: ObjectPartition["files"] = [];
  for (const tip of new Set(tips)) {
    for await (const rows of streamRows(mirror, ["ls-tree", "-r", "-z", tip], "\0", "latin1")) {
      for (const row of rows) {
        const [, oid, path] = /^\d+ blob (\w+)\t(.*)$/s.exec(row) ?? [];
        if (!oid || !path) continue;
        const isHidden = matches(path);
        (isHidden ? hidden : needed).add(oid);
        if (isHidden && tip === tips[0]) files.push({ path, oid });
      }
    }
  }

  const batches = [inherited.filter((oid) => needed.has(oid))];
  const named: string[] = [];
  const walk = ["rev-list", "--objects", "--missing=allow-any", ...tips, ...(lower ? [`^${lower.commit}`] : [])];
  for await (const rows of streamRows(mirror, walk, "\n", "latin1")) {
    const objects = rows.map((row) => /^(\w+) ?(.*)$/s.exec(row) ?? []);
    batches.push(objects.map(([, oid = ""]) => oid));
    for (const [, oid, path] of objects) if (path && matches(path)) named.push(`${oid}\n`);
  }
  // Folders have paths too, and must stay.
  const check = ["cat-file", "--buffer", "--batch-check=%(objecttype) %(objectname)"];
  for await (const rows of streamRows(mirror, check, "\n", "latin1", named.join("")))
    for (const row of rows) if (row.startsWith("blob ")) hidden.add(row.slice("blob ".length));
  for (const oid of needed) hidden.delete(oid);

  const lines = (oids: string[]) => oids.map((oid) => (hidden.has(oid) ? "" : `${oid}\n`)).join("");
  return { kept: Buffer.concat(batches.map((oids) => Buffer.from(lines(oids)))), hidden, files };
}

/** Has git show a placeholder for each hidden blob, so that `diff`, `log -p` and `grep` work and commits keep their ids. */
export async function writePlaceholders(folder: string, head: string, { hidden, files }: ObjectPartition) {
  const placeholder = createHash(objectFormatOf(head)).update(PLACEHOLDER_OBJECT).digest("hex");
  hidden.delete(placeholder);
  const refs = [...hidden].map((oid) => `${placeholder} refs/replace/${oid}\n`);
  await writeFile(join(folder, ".git", "packed-refs"), refs.join(""));
  // `commit` and `stash` ignore replacements when they check that each file of the index has an object.
  const inIndex = files.map(({ oid }) => oid).filter((oid) => hidden.has(oid));
  const content = deflateSync(PLACEHOLDER_OBJECT);
  for (const oid of new Set([placeholder, ...inIndex])) {
    const parent = join(folder, ".git", "objects", oid.slice(0, 2));
    await mkdir(parent, { recursive: true });
    await writeFile(join(parent, oid.slice(2)), content);
  }
}

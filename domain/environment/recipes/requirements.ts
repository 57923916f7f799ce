import { posix } from "node:path";
import { pickForTests } from "./pyproject.ts";
import type { Folder } from "./recipe.ts";

const MAIN_FILES = ["requirements.txt", ...["base", "main", "common"].map((name) => `requirements/${name}.txt`)];
const PURPOSES = ["test", "tests", "testing", "dev", "development"];
const INCLUDE = /^(?:-[rc]\s*|--(?:requirement|constraint)[=\s]\s*)(\S+)/;
const LOCAL_PATH = /^(?:-e\s*|--editable[=\s]\s*)?(?:[\w.-]+\s*@\s*)?(?:file:)?(\.[^\s[;#]*|[\w-]+\/[^\s[;#]*)/;

/** The folder whose main requirements file this is. */
export function folderRequiring(path: string): string | undefined {
  const name = MAIN_FILES.find((each) => `/${path}`.endsWith(`/${each}`));
  return name && path.slice(0, -name.length);
}

/** The requirements files that a folder's tests need. */
export function requirementsFilesIn(folder: Folder): string[] {
  const further = PURPOSES.flatMap((purpose) =>
    ["-", "_", ".", "/"]
      .flatMap((joint) => [`requirements${joint}${purpose}.txt`, `${purpose}${joint}requirements.txt`])
      .filter(folder.has)
      .map((path) => ({ path, purpose })),
  );
  const forTests = pickForTests(further, ({ purpose }) => purpose).map(({ path }) => path);
  return [...MAIN_FILES.filter(folder.has).slice(0, 1), ...forTests];
}

/** Follows `-r` and `-c`. Returns all files, their other lines, and the folders or archives that those install. */
export function readRequirements(folder: Folder, first: string[]) {
  const files = new Set(first);
  const lines: string[] = [];
  for (const file of files) {
    for (const line of folder.read(file).split(/[\r\n]/)) {
      const included = INCLUDE.exec(line.trim())?.[1];
      if (included === undefined) lines.push(line.trim());
      else if (folder.has(posix.join(file, "..", included))) files.add(posix.join(file, "..", included));
    }
  }
  const local = lines.flatMap((line) => LOCAL_PATH.exec(line)?.[1] ?? []).map((path) => posix.join(path, "."));
  return { files: [...files], lines, local };
}

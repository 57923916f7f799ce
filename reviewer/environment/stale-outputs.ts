import { basename, dirname, extname } from "node:path";
import { nearestFolder, type TrackedFiles } from "./tracked-files.ts";

const PROJECT_DOCUMENT =
  /^((un)?licen[cs]e(-[\w-]+)?|copying|notice|authors|readme|changelog|changes|history)(\.(md|rst|txt))?$/i;
/** Read by every install, which says nothing about the files beside them. */
const MANIFEST = /^(package(-lock)?\.json|setup\.py)$/;
const PYTHON_EXTENSION = /^(.*)\.(cpython-[^.]+|abi3)\.so$/;

export interface Change {
  path: string;
  kind: "added" | "edited" | "deleted";
}

/** Packaging tools read these into a package's description, and build no code from them. */
export const isProjectDocument = (path: string) => PROJECT_DOCUMENT.test(basename(path));

/** The changed files that set-up read, and the new ones that it likely would have, since it read their like beside them. */
export function changedInputs(changes: Change[], read: string[], before: TrackedFiles): string[] {
  const wasRead = new Set(read);
  const kinds = new Set(
    read.flatMap((path) => (MANIFEST.test(basename(path)) ? [] : `${dirname(path)}/${extname(path)}`)),
  );
  return changes
    .filter(({ path, kind }) =>
      kind === "added" ? kinds.has(`${nearestFolder(path, before)}/${extname(path)}`) : wasRead.has(path),
    )
    .map(({ path }) => path)
    .filter((path) => !isProjectDocument(path));
}

/** Any changed input may have gone into any output, except that a Python extension holds no module but its own. */
export function isStale(output: string, inputs: string[]): boolean {
  const module = PYTHON_EXTENSION.exec(basename(output))?.[1];
  if (module === undefined || module.endsWith("__mypyc")) return inputs.length > 0;
  return inputs.some((input) => extname(input) !== ".py" || [`${module}.py`, "setup.py"].includes(basename(input)));
}

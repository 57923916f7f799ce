import { basename } from "node:path";
import { entriesOf } from "./files.ts";

/**
 * Dependency folders that only count beside tracked files, since a build's `dist/vendor` is none. A tracked `vendor`
 * holds sources, and so their outputs. A tool's own folder holds none, even with a tracked `.yarn/releases`.
 */
const TOP_LEVEL_DEPENDENCIES = /\/vendor(\/bundle)?$|\/(\.yarn|\.bundle|\.m2|\.pnpm-store|\.eggs)(\/|$)/;
/** `_version.py` is what Python's build tools write from git's tags. A package cannot be imported without it. */
const DEPENDENCIES = /^(node_modules|bower_components|\.pnp\..*|.*\.egg-info|_*version_*\.py)$/;
/** What marks a folder of any name as a venv, or as the target of `pip install --target`. */
const PYTHON_MARK = /^(pyvenv\.cfg|.*\.dist-info)$/;
/** Cargo's own state in `target/debug`. It rebuilds whatever is older than its source. */
const CARGO_STATE = /^(\.fingerprint|deps|build|incremental)$/;

export interface LeftFiles {
  /** Kept for every commit. */
  dependencies: string[];
  /** The largest files and folders that hold no dependencies. */
  outputs: string[];
}

function sortTree(path: string): LeftFiles {
  const entries = entriesOf(path);
  if (DEPENDENCIES.test(basename(path)) || entries.some(({ name }) => PYTHON_MARK.test(name))) {
    return { dependencies: [path], outputs: [] };
  }
  const isCargoProfile = entries.some(({ name }) => name === ".fingerprint");
  const inside = entries.map((entry): LeftFiles => {
    const child = `${path}/${entry.name}`;
    if (isCargoProfile && CARGO_STATE.test(entry.name)) return { dependencies: [child], outputs: [] };
    return entry.isDirectory() ? sortTree(child) : { dependencies: [], outputs: [child] };
  });
  return inside.some(({ dependencies }) => dependencies.length > 0)
    ? merge(inside)
    : { dependencies: [], outputs: [path] };
}

function merge(parts: LeftFiles[]): LeftFiles {
  return {
    dependencies: parts.flatMap(({ dependencies }) => dependencies),
    outputs: parts.flatMap(({ outputs }) => outputs),
  };
}

/** Sorts the untracked files and folders that a set-up left in the clone. */
export function sortUntracked(paths: string[]): LeftFiles {
  return merge(
    paths.map((path) => (TOP_LEVEL_DEPENDENCIES.test(path) ? { dependencies: [path], outputs: [] } : sortTree(path))),
  );
}

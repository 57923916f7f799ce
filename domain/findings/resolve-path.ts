import { unquotePath } from "../diff/paths.ts";
import type { FileDiff } from "../diff/types.ts";

/** Finds the changed file that a model means, also by its old name or as a diff's header spells it. */
export function fileFinder(files: FileDiff[]): (path: string) => FileDiff | undefined {
  const byName = new Map<string, FileDiff>();
  for (const file of files) if (file.oldPath !== null) byName.set(file.oldPath, file);
  for (const file of files) byName.set(file.path, file);
  return (path) =>
    [path, path.trim(), unquotePath(path)]
      .flatMap((name) => [name, name.replace(/^[ab]\//, "")])
      .map((name) => byName.get(name))
      .find((file) => file !== undefined);
}

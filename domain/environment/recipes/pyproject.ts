import { posix } from "node:path";
import { parse } from "smol-toml";
import { fieldsOf, type JsonObject } from "../../json.ts";
import type { Folder } from "./recipe.ts";

export const PYTHON_MANIFESTS = ["pyproject.toml", "setup.py", "setup.cfg"];

/** The value at a dotted key of a `pyproject.toml`. A malformed file has none, and the package manager will report it. */
export function pyprojectOf(folder: Folder, member = ""): (key: string) => unknown {
  return readToml(folder.read(posix.join(member, "pyproject.toml")));
}

export function readToml(text: string): (key: string) => unknown {
  let document: JsonObject = {};
  try {
    document = parse(text);
  } catch {}
  return (key) => key.split(".").reduce<unknown>((value, name) => fieldsOf(value)[name], document);
}

export function stringsOf(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];
}

/** Python compares the names of packages, extras and groups in this form. */
export function normalName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

/** Of the names of extras, groups or requirements files, those for tests, or else those for development. */
export function pickForTests<T>(items: T[], nameOf: (item: T) => string = String): T[] {
  const named = (pattern: RegExp) => items.filter((item) => pattern.test(normalName(nameOf(item))));
  const tests = named(/^(test|tests|testing)$/);
  return tests.length > 0 ? tests : named(/^(dev|devel|develop|development)$/);
}

/** The requirements of some dependency groups and of those that they include. Only pip 25.1 and later read groups. */
export function groupRequirements(groups: JsonObject, names: string[]): string[] {
  const byName = new Map(Object.entries(groups).map(([name, items]) => [normalName(name), items]));
  const wanted = new Set(names.map(normalName));
  const requirements: string[] = [];
  for (const name of wanted) {
    const items = byName.get(name);
    for (const item of Array.isArray(items) ? items : []) {
      if (typeof item === "string") requirements.push(item);
      else wanted.add(normalName(String(fieldsOf(item)["include-group"])));
    }
  }
  return requirements;
}

import { Problem } from "../errors.ts";
import { INHERITABLE_KEYS, type InheritableKey } from "./configuration.ts";

/** For each key, the version of the settings in which it last changed. */
export type Versions = Partial<Record<InheritableKey, number>>;

export const versionOf = (versions: Versions) => Math.max(0, ...Object.values(versions));

export function withChanges(versions: Versions, changed: InheritableKey[]): Versions {
  const version = versionOf(versions) + 1;
  return { ...versions, ...Object.fromEntries(changed.map((key) => [key, version])) };
}

function describe(value: unknown): string {
  if (typeof value === "boolean") return value ? "on" : "off";
  if (value === null) return "empty";
  const text = JSON.stringify(value);
  return text.length > 100 ? "something else" : text;
}

/** Throws a 409 with each key that has changed since version `seen`, and its value now. */
export function checkVersion(versions: Versions, seen: number, values: Record<InheritableKey, unknown>): void {
  const changed = INHERITABLE_KEYS.filter((key) => (versions[key] ?? 0) > seen);
  if (changed.length === 0) return;
  const faults = changed.map((field) => ({
    field,
    message: `\`${field}\` was changed by a newer save, and is now ${describe(values[field])}.`,
  }));
  const names = changed.map((key) => `\`${key}\``).join(", ");
  const message = `Nothing was saved, since a newer save changed ${names}. Check the new values, and save again.`;
  throw new Problem(409, "settings_changed", message, { faults, version: versionOf(versions) });
}

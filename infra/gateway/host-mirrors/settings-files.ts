import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import {
  basicAuthorization,
  type Registry,
  type RegistryKind,
  registryAt,
} from "../../../domain/environment/registries.ts";
import { UserError } from "../../../domain/errors.ts";
import { fieldsOf, type JsonObject } from "../../../domain/json.ts";
import { readIfPresent } from "../../system/files.ts";

export type Env = NodeJS.ProcessEnv;

/** What one kind of package manager on the host is set to. */
export interface HostMirrors {
  /** Without one that has its kind and no scope, the public registry is used. */
  list: Registry[];
  variables?: Record<string, string>;
}

export const inHome = (env: Env, ...parts: string[]) => join(env.HOME || homedir(), ...parts);

export const inConfigHome = (env: Env, ...parts: string[]) =>
  join(env.XDG_CONFIG_HOME || inHome(env, ".config"), ...parts);

/** Those that exist, in order. A relative path is skipped, since the working folder may be the repository under review. */
export function readSettings(paths: (string | undefined)[], parse: (text: string) => unknown): JsonObject[] {
  return paths.flatMap((path) => {
    const text = path && isAbsolute(path) ? readIfPresent(path) : null;
    try {
      return text === null ? [] : [fieldsOf(parse(text))];
    } catch {
      // A parser's message quotes the file, which may hold a password.
      throw new UserError(
        `${path} is malformed, so its mirrors are unknown. Correct it, or name them in ASSAY_REGISTRIES.`,
      );
    }
  });
}

export const firstText = (...values: unknown[]) =>
  values.find((value): value is string => typeof value === "string" && value !== "");

/** A setting that may be one value or several. */
export const listOf = (value: unknown): unknown[] => (value === undefined ? [] : [value].flat());

/** The registries at those of the addresses that are http or https. One with no login of its own gets that of `.netrc`. */
export function withNetrcLogins(addresses: unknown[], env: Env, kind?: RegistryKind): Registry[] {
  const [machines = {}] = readSettings([env.NETRC || inHome(env, ".netrc")], parseNetrc);
  return addresses.flatMap((address) => {
    const registry = typeof address === "string" && registryAt(address, kind);
    if (!registry) return [];
    const authorization = firstText(registry.authorization, machines[new URL(registry.url).hostname]);
    return { ...registry, ...(authorization && { authorization }) };
  });
}

/** Each machine's `Authorization` header. */
function parseNetrc(text: string): JsonObject {
  const entries = text.replace(/^\s*#.*/gm, "").split(/(?:^|\s)(?=(?:machine|default)\s)/);
  return Object.fromEntries(
    entries.flatMap((entry) => {
      const field = (name: string) => new RegExp(`(?:^|\\s)${name}\\s+(\\S+)`).exec(entry)?.[1];
      const [machine, login = "", password] = ["machine", "login", "password"].map(field);
      return machine && password ? [[machine, basicAuthorization(login, password)]] : [];
    }),
  );
}

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "ini";
import { basicAuthorization, registryAt } from "../../../domain/environment/registries.ts";
import type { JsonObject } from "../../../domain/json.ts";
import { type Env, firstText, type HostMirrors, inHome, readSettings } from "./settings-files.ts";

const PROJECT_SETTINGS = [".npmrc", ".yarnrc", "pnpm-workspace.yaml"];

function hasProjectSettings(folder: string, home: string): boolean {
  if (folder !== home && PROJECT_SETTINGS.some((name) => existsSync(join(folder, name)))) return true;
  return dirname(folder) !== folder && hasProjectSettings(dirname(folder), home);
}

/**
 * `npx` and `npm run` export a project's own settings as lower-case variables. Where one of them started Assay in a
 * project that has settings, those variables may be a repository's, and are ignored.
 */
function settingsInVariables(env: Env): JsonObject {
  const isFromProject = env.npm_execpath && hasProjectSettings(env.INIT_CWD || process.cwd(), inHome(env));
  const prefix = isFromProject ? /^NPM_CONFIG_/ : /^npm_config_/i;
  const keyOf = (name: string) => (name.startsWith("//") ? name : name.toLowerCase());
  const given = Object.entries(env).filter(([name, value]) => value && prefix.test(name));
  return Object.fromEntries(given.map(([name, value]) => [keyOf(name.replace(prefix, "")), value]));
}

/** npm takes the credential of the nearest folder of the address that has one. */
function authorizationFor(url: string, setting: (key: string) => string | undefined): string | undefined {
  for (let path = url.replace(/^https?:/, ""); path.length > 2; path = path.replace(/([^/]+|\/)$/, "")) {
    const [token, basic, user, password] = ["_authToken", "_auth", "username", "_password"].map((name) =>
      setting(`${path}:${name}`),
    );
    if (token) return `Bearer ${token}`;
    if (basic) return `Basic ${basic}`;
    if (user && password) return basicAuthorization(user, Buffer.from(password, "base64").toString());
  }
  return undefined;
}

export function npmMirrors(env: Env): HostMirrors {
  const given = settingsInVariables(env);
  const user = readSettings([firstText(given.userconfig) ?? inHome(env, ".npmrc")], parse);
  const prefix = firstText(given.prefix, user[0]?.prefix) ?? dirname(dirname(process.execPath));
  const global = readSettings([firstText(given.globalconfig) ?? join(prefix, "etc/npmrc"), "/etc/npmrc"], parse);
  // Yarn 1 exports the public registry as npm's whenever it has no other.
  if (given.registry === "https://registry.yarnpkg.com") delete given.registry;
  const settings: JsonObject = Object.assign({}, ...[given, ...user, ...global].reverse());
  const setting = (key: string) => firstText(settings[key])?.replace(/\$\{(\w+)\??\}/g, (_, name) => env[name] ?? "");
  const list = Object.keys(settings).flatMap((key) => {
    const [isRegistry, scope] = /^(?:(@[^:]+):)?registry$/.exec(key) ?? [];
    const registry = isRegistry && registryAt(setting(key) ?? "", "npm");
    if (!registry) return [];
    const authorization = registry.authorization ?? authorizationFor(registry.url, setting);
    return { ...registry, ...(scope && { scope }), ...(authorization && { authorization }) };
  });
  // Corepack checks npm's signatures, which some mirrors lack. An empty value turns that off.
  const { COREPACK_INTEGRITY_KEYS } = env;
  return { list, variables: COREPACK_INTEGRITY_KEYS === undefined ? {} : { COREPACK_INTEGRITY_KEYS } };
}

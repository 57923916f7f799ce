import { isObject } from "../json.ts";
import type { RunConfig } from "../run.ts";
import { LIMITS, type RepositoryConfig } from "./schema.ts";
import { type ConfigValue, entriesOf, type ValueReader } from "./values.ts";

export type EnvironmentConfig = NonNullable<RepositoryConfig["environment"]>;

const ON = /^(auto|on|true|yes|enabled?)$/i;
const OFF = /^(off|false|no|none|disabled?)$/i;

/** The configuration as a run uses it: `environment` is defined exactly when the run's environment is on. */
export function configForRun(
  { environment, ...config }: RepositoryConfig,
  { environment: setting }: Pick<RunConfig, "environment">,
): RepositoryConfig {
  const isOn = setting === "auto" || (setting === "if configured" && environment !== undefined);
  return isOn ? { ...config, environment: environment ?? { needs: [], checks: {} } } : config;
}

/** Reads the key `environment`. `readGlobs` reads a list as it does for the filters. */
export function readEnvironment(
  reader: ValueReader,
  values: ConfigValue[],
  readGlobs: (lists: ConfigValue[]) => string[],
): EnvironmentConfig | undefined {
  const given = reader.one(values);
  const word = typeof given?.value === "object" ? "" : String(given?.value);
  if (!given || OFF.test(word)) return undefined;
  const maps = ON.test(word) ? [] : entriesOf([given]);
  const { setup, build, needs, checks } = reader.fields(maps, ["setup", "build", "needs", "checks"]);
  return {
    setup: readCommand(reader, reader.one(setup)),
    build: readCommand(reader, reader.one(build)),
    needs: reader.atMost(readGlobs(needs), LIMITS.filters, needs),
    checks: readNamedCommands(reader, checks),
  };
}

/** A list runs in order, and ends at the first command that fails. One that is too long is never cut, but ignored. */
function readCommand(reader: ValueReader, given: ConfigValue | undefined): string | undefined {
  if (!given) return undefined;
  const lines = entriesOf([given]).map(({ value }) => value);
  const command = [...(lines.length > 1 ? ["set -e"] : []), ...lines].join("\n");
  if (!lines.every((line) => typeof line === "string"))
    reader.drop(given, "must be a shell command, in quotes if it holds a colon or is a word such as true");
  else if (command.length > LIMITS.command)
    reader.drop(given, `must be at most ${LIMITS.command} characters (put a longer one in a script)`);
  else return command || undefined;
  return undefined;
}

function readNamedCommands(reader: ValueReader, lists: ConfigValue[]): Record<string, string> {
  const commands = entriesOf(lists).flatMap((map) => {
    if (!isObject(map.value)) reader.drop(map, "must give each command a name, as in test: npm test");
    return Object.entries(isObject(map.value) ? map.value : {}).flatMap(([key, value]) => {
      const [name, given] = [key.trim(), { path: [...map.path, key], value }];
      const isNamed = name !== "" && name.length <= LIMITS.name;
      if (!isNamed) reader.drop(given, `must have a name of 1 to ${LIMITS.name} characters`);
      const command = isNamed && readCommand(reader, given);
      return command ? [{ name, command, given }] : [];
    });
  });
  const distinct = commands.filter(({ name, given }, index) => {
    const isFirst = commands.findIndex((other) => other.name === name) === index;
    if (!isFirst) reader.drop(given, "is given twice");
    return isFirst;
  });
  const kept = reader.atMost(distinct, LIMITS.environmentChecks, lists);
  return Object.fromEntries(kept.map(({ name, command }) => [name, command]));
}

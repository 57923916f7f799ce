import { LRUCache } from "lru-cache";
import { TOOLCHAIN_PROGRAMS } from "../../domain/environment/toolchains.ts";
import type { Toolchain } from "../../domain/environment/types.ts";
import { DEFAULT_JAIL_LIMITS, type Jail } from "./jail.ts";

const PROBE_SECONDS = 120;

const VERSION_COMMANDS: Record<string, string> = {
  go: "go version",
  java: "java -version",
  javac: "javac -version",
  mvn: "mvn --batch-mode --version",
  pip: "python3 -m pip --version",
  cc: "cc -dumpfullversion -dumpversion",
};

/** Prints the program's name and its answer on one line, or nothing if it is missing or fails. */
function probe(program: string): string {
  const command = VERSION_COMMANDS[program] ?? `${program} --version`;
  return `{ answer=$(${command} 2>&1) && echo ${program} $answer; } &`;
}

async function askJail(run: Jail["run"], toolchains: Toolchain[]): Promise<Record<string, string>> {
  const programs = new Set(toolchains.flatMap((toolchain) => TOOLCHAIN_PROGRAMS[toolchain]));
  if (programs.size === 0) return {};
  const result = await run({
    checkout: async () => {},
    command: ["set -f", ...[...programs].map(probe), "wait"].join("\n"),
    environment: { toolchains, variables: { COREPACK_ENABLE_NETWORK: "0" }, path: [] },
    limits: { ...DEFAULT_JAIL_LIMITS, seconds: PROBE_SECONDS },
    onOutput() {},
    signal: new AbortController().signal,
  });
  if (result.end === "stopped") throw new Error(`The toolchains' versions could not be read (${result.reason}).`);
  const found = [...result.stdout.matchAll(/^(\w+) .*?(\d+(?:\.\d+)+[\w+-]*|(?<=version "|javac )\d+)/gm)];
  return Object.fromEntries(found.map(([, program = "", version = ""]) => [program, version]).sort());
}

/**
 * Returns a function that asks the programs themselves, inside a jail, so that one which cannot run there counts as
 * missing. It asks again only when `installed`, which stands for the toolchains' files, changes.
 */
export function versionReader(run: Jail["run"]) {
  const answers = new LRUCache<string, Record<string, string>, Toolchain[]>({
    max: 64,
    fetchMethod: (_key, _stale, { context }) => askJail(run, context),
  });
  return (toolchains: Toolchain[], installed: string) =>
    answers.forceFetch(JSON.stringify([toolchains.toSorted(), installed]), { context: toolchains });
}

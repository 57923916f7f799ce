import { createRequire } from "node:module";
import { basename, dirname } from "node:path";
import { oxlint } from "../../domain/analyzers/linters/oxlint.ts";
import { ANALYZER_INPUT, type AnalyzerInput } from "../../domain/analyzers/protocol.ts";
import type { Analysis } from "../../domain/analyzers/read-analysis.ts";
import { JAIL_PROGRAMS, JAIL_TOOLS } from "../../infra/jail/jail.ts";
import { exitFailure, noUsableAnswer } from "./failures.ts";
import type { CommandJob } from "./job.ts";

/** By name: the host folder of each installed linter that is to run, or why there is none. */
export type LinterInstalls = Record<string, { folder: string } | { problem: string }>;

/** Runs every analyzer in `reviewer/analyzers/` on `change`. `read` returns null for output that it cannot use. */
export function analyzersCommand(
  change: Omit<AnalyzerInput, "programs">,
  read: (stdout: string) => Analysis | null,
  installs: LinterInstalls = {},
): Omit<CommandJob, "checkout"> {
  const build = change.files.some((file) => oxlint.extensionOf(file)) ? findOxlint() : undefined;
  const tools = { ...build?.tools };
  const programs: AnalyzerInput["programs"] = {
    oxlint: build
      ? { command: ["node", `${JAIL_TOOLS}/oxlint/bin/oxlint`] }
      : { problem: "This installation has no build of it for Linux. Install Assay's packages on Linux." },
  };
  for (const [name, install] of Object.entries(installs)) {
    if ("folder" in install) tools[name] = install.folder;
    programs[name] = "folder" in install ? { command: [`${JAIL_TOOLS}/${name}/${name}`] } : install;
  }
  return {
    kind: "command",
    command: `exec node ${JAIL_PROGRAMS}/analyzers.cjs`,
    files: { [ANALYZER_INPUT]: JSON.stringify({ ...change, programs } satisfies AnalyzerInput) },
    tools,
    env: build?.env,
    read(exit) {
      if (exit.code !== 0) return { failure: exitFailure("command", exit) };
      const analysis = read(exit.stdout);
      return analysis ? { analysis } : noUsableAnswer("The analyzers' output was unreadable.");
    },
  };
}

/** npm installs oxlint's native part for the host alone, so only a Linux host has one that a jail can load. */
function findOxlint(): Pick<CommandJob, "env" | "tools"> | undefined {
  const manifest = createRequire(import.meta.url).resolve("oxlint/package.json");
  const [binding] = ["gnu", "musl"].flatMap((libc) => {
    try {
      return createRequire(manifest).resolve(`@oxlint/binding-linux-${process.arch}-${libc}`);
    } catch {
      return [];
    }
  });
  if (!binding) return undefined;
  return {
    tools: { oxlint: dirname(manifest), "oxlint-binding": dirname(binding) },
    env: { NAPI_RS_NATIVE_LIBRARY_PATH: `${JAIL_TOOLS}/oxlint-binding/${basename(binding)}` },
  };
}

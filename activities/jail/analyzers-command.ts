import { createRequire } from "node:module";
import { basename, dirname } from "node:path";
import { ANALYZER_INPUT, type AnalyzerInput, scriptExtension } from "../../domain/analyzers/protocol.ts";
import type { Analysis } from "../../domain/analyzers/read-analysis.ts";
import { JAIL_PROGRAMS, JAIL_TOOLS } from "../../infra/jail/jail.ts";
import { exitFailure, noUsableAnswer } from "./failures.ts";
import type { CommandJob } from "./job.ts";

/** Runs every analyzer in `reviewer/analyzers/` on `input`. `read` returns null for output that it cannot use. */
export function analyzersCommand(
  input: AnalyzerInput,
  read: (stdout: string) => Analysis | null,
): Omit<CommandJob, "checkout"> {
  return {
    kind: "command",
    command: `exec node ${JAIL_PROGRAMS}/analyzers.mjs`,
    files: { [ANALYZER_INPUT]: JSON.stringify(input) },
    ...(input.files.some(({ path }) => scriptExtension(path)) && findOxlint()),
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
    env: {
      ASSAY_OXLINT: `${JAIL_TOOLS}/oxlint/bin/oxlint`,
      NAPI_RS_NATIVE_LIBRARY_PATH: `${JAIL_TOOLS}/oxlint-binding/${basename(binding)}`,
    },
  };
}

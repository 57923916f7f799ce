import { createRequire } from "node:module";
import { basename, dirname } from "node:path";
import { addedLines, passagesOf } from "../../domain/analyzers/passages.ts";
import { type AnalyzerOrder, scriptExtension } from "../../domain/analyzers/protocol.ts";
import type { FileDiff } from "../../domain/diff/types.ts";
import type { JailOutcome } from "../../domain/review/outcome.ts";
import { JAIL_PROGRAMS, JAIL_TOOLS, type JailSpec } from "../../infra/jail/jail.ts";

type AnalyzerLaunch = Pick<JailSpec, "command" | "env" | "tools"> & { prompt: string };

export const UNREADABLE: JailOutcome = {
  failure: { title: "No usable answer", message: "The analyzers' output was unreadable." },
};

/** Starts the analyzers among the changed files. Null when the change adds no line. */
export function analyzerLaunch(diffs: FileDiff[]): AnalyzerLaunch | null {
  const passages = passagesOf(diffs).map((passage) => ({ ...passage, added: addedLines(passage) }));
  if (passages.every(({ added }) => added.length === 0)) return null;
  return launchFor({
    passages: passages.map(({ path, text, added }) => ({ path, text, lint: scriptExtension(path) ? added : [] })),
  });
}

export function secretlintLaunch(files: { path: string; text: string }[]): AnalyzerLaunch {
  return launchFor({ passages: files.map((file) => ({ ...file, lint: [] })) });
}

function launchFor(order: AnalyzerOrder): AnalyzerLaunch {
  return {
    command: `exec node ${JAIL_PROGRAMS}/analyzers.mjs`,
    prompt: JSON.stringify(order),
    env: {},
    ...(order.passages.some(({ lint }) => lint.length > 0) && findOxlint()),
  };
}

/** npm installs oxlint's native part for the host alone, so only a Linux host has one that a jail can load. */
function findOxlint(): Pick<JailSpec, "env" | "tools"> | undefined {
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

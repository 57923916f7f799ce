import { setImmediate } from "node:timers/promises";
import { cancellationSignal } from "@temporalio/activity";
import { SecretWatch } from "../../domain/analyzers/secret-watch.ts";
import { shellQuote } from "../../domain/environment/shell-quote.ts";
import { capOutput, cleanOutput } from "../../domain/evidence/output.ts";
import { secondsFor } from "../../domain/evidence/time-limits.ts";
import type { CodeResult } from "../../domain/evidence/types.ts";
import type { JailStep } from "../../domain/jail-protocol.ts";
import { DISK_FULL, OutageError } from "../../domain/outage.ts";
import type { AttemptKey, JailOutcome } from "../../domain/review/outcome.ts";
import { withheldBy } from "../../domain/review/withheld.ts";
import { findSetUp, findSnapshot, knownSecrets, saveFirstOutcome } from "../../infra/db/run-data.ts";
import type { RunScope } from "../../infra/db/runs.ts";
import { DEFAULT_JAIL_LIMITS, type JailEnvironment, type JailSpec } from "../../infra/jail/jail.ts";
import { isDiskFull } from "../../infra/system/disk.ts";
import { withEnvironment } from "../environment/with-environment.ts";
import { type Dependencies, ensureMirror } from "../support/dependencies.ts";
import { cloneFor, readChange } from "../support/job-inputs.ts";

export interface CodeRun extends Pick<JailSpec, "command" | "files" | "replacesFiles"> {
  /** A commit is one of the mirror's that builds on the head, and gets the head's environment. */
  on: "head" | "base" | { commit: string };
  /** For the command alone. */
  seconds: number;
  expect?: string;
  /** The command is the repository's build, which otherwise runs before it. */
  isBuild?: boolean;
  /** A script that runs after the command, in its jail. It has no say in the result. */
  afterwards?: { command: string; onOutput(text: string): void };
}

/** For putting an environment in place, where it has to be copied. */
const PREPARATION_SECONDS = 120;
/** The set-up's own report has its log. */
const NO_ENVIRONMENT: CodeResult = { end: "not run", failed: "environment", output: "" };
const NEXT_STEP = { environment: "build", build: "files", files: null } as const;

/** One stream keeps errors in order with the output around them, and leaves the other free for `afterwards`. */
function scriptOf(command: string, afterwards?: string): string {
  if (afterwards === undefined) return `exec 2>&1\n${command}`;
  return `bash -c ${shellQuote(command)} 2>&1\nstatus=$?\n{\n${afterwards}\n} >&2 2>/dev/null\nexit $status`;
}

export type CodeRunner = Awaited<ReturnType<typeof openCodeRunner>>;

/** Runs a repository's code for a run, each command in a fresh jail with no model and no network. */
export async function openCodeRunner(deps: Dependencies, scope: RunScope, signal = cancellationSignal()) {
  const [mirror, snapshot, setUp, known] = await Promise.all([
    ensureMirror(deps, scope),
    findSnapshot(deps.db, scope.run.id),
    findSetUp(deps.db, scope.run.id),
    knownSecrets(deps.db, scope.task),
  ]);
  const change = snapshot ?? (await readChange(mirror, scope));
  const secrets = new SecretWatch(known, setImmediate);
  const ownBuild = setUp?.build
    ? { command: setUp.build, seconds: secondsFor.build(scope.run.config.seconds) }
    : undefined;

  async function shown(output: string, expect?: string): Promise<string> {
    await secrets.learn(output);
    return capOutput(await secrets.redactInTurns(output), expect);
  }

  async function runInJail(
    { on, seconds, expect, afterwards, isBuild, ...run }: CodeRun,
    environment?: JailEnvironment,
  ) {
    const build = isBuild ? undefined : ownBuild;
    const headSha = on === "head" ? scope.run.headSha : on === "base" ? change.mergeBase : on.commit;
    const overtime = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    let pending: JailStep | null = "environment";
    let printed = "";
    let removedOutputs = "";
    const result = await deps.jail
      .run({
        ...run,
        ...(await cloneFor(deps, mirror, { ...scope, run: { ...scope.run, headSha } }, change)),
        command: scriptOf(run.command, afterwards?.command),
        build,
        environment,
        limits: { ...DEFAULT_JAIL_LIMITS, seconds: seconds + (build?.seconds ?? 0) + PREPARATION_SECONDS },
        signal: AbortSignal.any([signal, overtime.signal]),
        onOutput(stream, text) {
          if (afterwards && !pending && stream === "stderr") afterwards.onOutput(text);
          else printed += text;
        },
        onStepDone(step) {
          if (step !== pending) return;
          if (step === "environment" && !ownBuild) removedOutputs = printed;
          pending = NEXT_STEP[step];
          printed = "";
          if (!pending) timer = setTimeout(() => overtime.abort(), seconds * 1000);
        },
      })
      .finally(() => clearTimeout(timer));
    signal.throwIfAborted();
    const cleaned = cleanOutput(printed);
    // With no build to make them again, their absence may be why the command failed.
    const hint = result.end === "exited" && result.code !== 0 ? cleanOutput(removedOutputs) : "";
    const output = await shown(hint ? `${hint.trimEnd()}\n${cleaned}` : cleaned, expect);
    if (pending) return { end: "not run", failed: pending, output } satisfies CodeResult;
    if (result.end === "stopped")
      return {
        end: "stopped",
        limit: result.reason === "aborted" ? "time" : result.reason,
        output,
      } satisfies CodeResult;
    const hasExpected = expect !== undefined && cleaned.includes(expect);
    return { end: "exited", code: result.code, hasExpected, output } satisfies CodeResult;
  }

  return {
    scope,
    mirror,
    setUp,
    withheld: withheldBy(change.config),
    /** What it has seen in output so far. */
    secrets,
    /** Stores what its runs showed, unless an earlier attempt did. */
    async save(part: AttemptKey, outcome: JailOutcome): Promise<void> {
      // On a full disk a command fails in any number of ways, none of which says anything about the code.
      if (await isDiskFull(deps.dataFolder)) throw new OutageError(DISK_FULL);
      const found = secrets.found.length > 0 && { secrets: secrets.found };
      await saveFirstOutcome(deps.db, { runId: scope.run.id, part, outcome: { ...outcome, ...found } });
    },
    async run(run: CodeRun): Promise<CodeResult> {
      // The set-up step met a fault, and stored nothing.
      if (change.config.environment && !setUp) return NO_ENVIRONMENT;
      return withEnvironment(deps, scope, run.on === "base" ? "base" : "head", async ({ environment, problem }) =>
        problem ? NO_ENVIRONMENT : runInJail(run, environment),
      );
    },
  };
}

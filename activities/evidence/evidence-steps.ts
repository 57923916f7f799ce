import { checksToRun, describeResult, hasFailed } from "../../domain/evidence/checks.ts";
import { rerunResult } from "../../domain/evidence/experiment.ts";
import { secondsFor } from "../../domain/evidence/time-limits.ts";
import type { JailOutcome } from "../../domain/review/outcome.ts";
import { judgementsWithProofs } from "../../domain/review/verification.ts";
import { isActive, type Part } from "../../domain/run.ts";
import { listFindings } from "../../infra/db/findings.ts";
import { findOutcome } from "../../infra/db/run-data.ts";
import { getRunContext, type RunContext } from "../../infra/db/runs.ts";
import { type Dependencies, openTranscript } from "../support/dependencies.ts";
import { type CodeRunner, openCodeRunner } from "./code-runner.ts";
import { testProof } from "./test-proof.ts";

/** What a step found, and a line about it for the transcript. Null when there is no such check or proof. */
type Step = (runner: CodeRunner, context: RunContext) => Promise<{ outcome: JailOutcome; line: string } | null>;

/** Runs one of the repository's `checks` on the head, and on the merge base if it fails. */
export function runCheck(deps: Dependencies, runId: string, index: number) {
  return runOnce(deps, runId, `check/${index}`, async (runner, { run }) => {
    const check = checksToRun(runner.setUp)[index];
    if (!check) return null;
    const { name, command, isBuild } = check;
    const seconds = secondsFor.check(run.config.seconds);
    const head = await runner.run({ on: "head", command, isBuild, seconds });
    const base = hasFailed(head) ? await runner.run({ on: "base", command, isBuild, seconds }) : undefined;
    const onBase = base ? ` On the merge base it ${describeResult(base)}.` : "";
    const line = `The check ${JSON.stringify(name)} ${describeResult(head)}.${onBase}`;
    return { outcome: { check: { ...check, head, base } }, line };
  });
}

/** Runs a proof with no model: `proof/N` is the verifier's Nth, and `rerun/N` is that of the open finding FN. */
export function runProof(deps: Dependencies, runId: string, part: `proof/${number}` | `rerun/${number}`) {
  const [kind, number] = part.split("/");
  return runOnce(deps, runId, part, kind === "proof" ? newProof(deps, Number(number)) : openProof(deps, `F${number}`));
}

function newProof({ db }: Dependencies, index: number): Step {
  return async (runner, { run }) => {
    const judgement = judgementsWithProofs(await findOutcome(db, run.id, "verify"))[index];
    if (!judgement) return null;
    const { proof, claim, key } = judgement;
    const { evidence } = await testProof(runner, proof, claim);
    const verdict = evidence.status === "reproduced" ? "Reproduced" : "Did not reproduce";
    return {
      outcome: { evidence, key },
      line: `${verdict} the finding at ${claim.path}:${claim.line}. ${evidence.reason}`,
    };
  };
}

function openProof({ db }: Dependencies, findingId: string): Step {
  return async (runner, { pull, run }) => {
    const evidence = (await listFindings(db, pull.id)).find(({ id }) => id === findingId)?.evidence;
    if (!evidence) return null;
    const { files, command, expect } = evidence;
    const seconds = secondsFor.proof(run.config.seconds);
    // The head may have taken the proof in as a test, and may have weakened it.
    const ran = await runner.run({ on: "head", files, replacesFiles: true, command, expect, seconds });
    const result = rerunResult(ran);
    return {
      outcome: { rerun: { findingId, result, output: ran.output } },
      line: `The proof of ${findingId} ${result}.`,
    };
  };
}

/** Stores a step's outcome, unless an earlier attempt did. Returns the seconds that it took. */
async function runOnce(deps: Dependencies, runId: string, part: Part, step: Step): Promise<{ seconds: number }> {
  const startedAt = Date.now();
  const context = await getRunContext(deps.db, runId);
  if (!isActive(context.run.state) || (await findOutcome(deps.db, runId, part))) return { seconds: 0 };
  const runner = await openCodeRunner(deps, context);
  const found = await step(runner, context);
  if (!found) return { seconds: 0 };
  await runner.save(part, found.outcome);
  const transcript = openTranscript(deps, runId);
  transcript.write("system", `${runner.secrets.redact(found.line)}\n`);
  await transcript.flush();
  return { seconds: (Date.now() - startedAt) / 1000 };
}

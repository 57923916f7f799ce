import { shorten, withoutControls } from "../../domain/markdown/characters.ts";
import type { JailOutcome } from "../../domain/review/outcome.ts";
import type { Failure } from "../../domain/run.ts";
import { pluralize } from "../../domain/wording.ts";
import type { JailStop } from "../../infra/jail/jail.ts";
import type { Exit, Job } from "./job.ts";

export function noUsableAnswer(message: string): JailOutcome {
  return { failure: { title: "No usable answer", message } };
}

export function stopFailure(kind: Job["kind"], reason: JailStop, seconds: number): Failure {
  if (reason !== "time") {
    const message = `The ${kind} passed the jail's limit on ${reason}, so it was stopped. Its transcript shows what it was doing.`;
    return { title: `Stopped at its limit on ${reason}`, message };
  }
  const limit = seconds % 60 === 0 ? pluralize(seconds / 60, "minute") : pluralize(seconds, "second");
  const message = `The run reached its time limit of ${limit}, so it was stopped. Raise the limit or split the change.`;
  return { title: "Stopped at its time limit", message };
}

/** `refusal` is why the proxy turned a request down, if it did. */
export function exitFailure(kind: Job["kind"], { code, stderr }: Exit, refusal: string | null = null): Failure {
  const lastLine = withoutControls(stderr).trim().split("\n").at(-1) ?? "";
  const said = lastLine === "" ? "." : `: ${shorten(lastLine, 400)}`;
  const refused = refusal && !lastLine.includes(refusal) ? ` The proxy refused a request: ${refusal}` : "";
  return { title: `The ${kind} failed`, message: `The ${kind} exited with status ${code}${said}${refused}` };
}

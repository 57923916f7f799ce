import { openKeyIn, type SecretWatch } from "../../domain/analyzers/secret-watch.ts";
import type { TranscriptEntry } from "../../domain/report.ts";
import type { JailResult } from "../../infra/jail/jail.ts";
import { type Dependencies, openTranscript } from "../support/dependencies.ts";
import type { Exit, Job } from "./job.ts";

type Stream = TranscriptEntry["stream"];

const KEPT_STDERR = 4000;

/**
 * Searches what a jail prints for secrets, and writes it to the transcript redacted.
 * A secret may arrive in pieces, so a line waits for its end.
 */
export function jailOutput(deps: Dependencies, runId: string, secrets: SecretWatch) {
  const transcript = openTranscript(deps, runId);
  const unfinished = new Map<Stream, string>();
  const openKeys = new Map<Stream, string>();
  let written = Promise.resolve();
  let stderr = "";

  async function show(stream: Stream, text: string): Promise<void> {
    const searched = (openKeys.get(stream) ?? "") + text;
    openKeys.set(stream, openKeyIn(searched));
    await secrets.learn(searched);
    transcript.write(stream, secrets.redact(text));
  }

  function enqueue(stream: Stream, text: string): void {
    const onLoss = (err: unknown) => deps.log.warn({ err, runId }, "Part of a transcript was lost");
    if (text !== "") written = written.then(() => show(stream, text)).catch(onLoss);
  }

  return {
    write(stream: Stream, text: string): void {
      if (stream === "stderr") stderr = (stderr + text).slice(-KEPT_STDERR);
      const end = text.lastIndexOf("\n") + 1;
      const held = unfinished.get(stream) ?? "";
      if (end > 0) enqueue(stream, held + text.slice(0, end));
      unfinished.set(stream, (end > 0 ? "" : held) + text.slice(end));
    },
    async flush(): Promise<void> {
      for (const [stream, text] of unfinished) enqueue(stream, text);
      unfinished.clear();
      await written;
      await transcript.flush();
    },
    /** What a job's `read` is given. Call it after `flush`. JSON stays as it is, since it must be parsed first. */
    async exitOf({ code, stdout, patch }: JailResult & { end: "exited" }, { isProse }: Job): Promise<Exit> {
      const shown = isProse ? await secrets.redactInTurns(stdout) : stdout;
      return { code, stdout: shown, stderr: secrets.redact(stderr), patch };
    },
  };
}

import { openKeyIn, type SecretWatch } from "../../domain/analyzers/secret-watch.ts";
import type { TranscriptEntry } from "../../domain/report.ts";
import type { Dependencies } from "../support/dependencies.ts";
import { transcriptOf } from "../support/transcript-of.ts";

type Stream = TranscriptEntry["stream"];

/** A jail's text is searched and redacted before it is stored or shown. A secret may arrive in pieces, so a line waits for its end. */
export function redactedTranscript(deps: Dependencies, runId: string, secrets: SecretWatch) {
  const transcript = transcriptOf(deps, runId);
  const unfinished = new Map<Stream, string>();
  const openKeys = new Map<Stream, string>();
  let passed = Promise.resolve();

  async function show(stream: Stream, text: string): Promise<void> {
    const searched = (openKeys.get(stream) ?? "") + text;
    openKeys.set(stream, openKeyIn(searched));
    await secrets.learn(searched);
    transcript.write(stream, secrets.redact(text));
  }

  function pass(stream: Stream, text: string): void {
    const onLoss = (err: unknown) => deps.log.warn({ err, runId }, "Part of a transcript was lost");
    if (text !== "") passed = passed.then(() => show(stream, text)).catch(onLoss);
  }

  return {
    write(stream: Stream, text: string): void {
      const end = text.lastIndexOf("\n") + 1;
      const held = unfinished.get(stream) ?? "";
      if (end > 0) pass(stream, held + text.slice(0, end));
      unfinished.set(stream, (end > 0 ? "" : held) + text.slice(end));
    },
    async flush(): Promise<void> {
      for (const [stream, text] of unfinished) pass(stream, text);
      unfinished.clear();
      await passed;
      await transcript.flush();
    },
  };
}

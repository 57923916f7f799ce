import type { Redact } from "../domain/analyzers/redactor.ts";
import type { TranscriptEntry } from "../domain/report.ts";
import { TranscriptWriter } from "../infra/db/transcript.ts";
import type { Dependencies } from "./dependencies.ts";

type Stream = TranscriptEntry["stream"];

/** Text is redacted before it is stored or shown. A secret may arrive in pieces, so a line then waits for its end. */
export function transcriptOf({ db, log, observer }: Dependencies, runId: string, redact?: Redact) {
  const writer = new TranscriptWriter(db, runId, (err) => log.warn({ err, runId }, "Part of a transcript was lost"));
  const unfinished = new Map<Stream, string>();

  function pass(stream: Stream, text: string): void {
    if (text === "") return;
    const shown = redact?.(text) ?? text;
    writer.write(stream, shown);
    observer?.onOutput(stream, shown);
  }

  return {
    write(stream: Stream, text: string): void {
      const end = redact ? text.lastIndexOf("\n") + 1 : text.length;
      const held = unfinished.get(stream) ?? "";
      if (end > 0) pass(stream, held + text.slice(0, end));
      unfinished.set(stream, (end > 0 ? "" : held) + text.slice(end));
    },
    flush(): Promise<void> {
      for (const [stream, text] of unfinished) pass(stream, text);
      unfinished.clear();
      return writer.flush();
    },
  };
}

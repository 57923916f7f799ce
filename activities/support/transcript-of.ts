import type { TranscriptEntry } from "../../domain/report.ts";
import { TranscriptWriter } from "../../infra/db/transcript.ts";
import type { Dependencies } from "./dependencies.ts";

/** Stores a run's transcript, and shows it to whoever is watching. */
export function transcriptOf({ db, log, observer }: Dependencies, runId: string) {
  const writer = new TranscriptWriter(db, runId, (err) => log.warn({ err, runId }, "Part of a transcript was lost"));
  return {
    write(stream: TranscriptEntry["stream"], text: string): void {
      writer.write(stream, text);
      observer?.onOutput(stream, text);
    },
    flush: () => writer.flush(),
  };
}

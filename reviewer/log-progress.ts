import { shorten } from "../domain/markdown/characters.ts";

/** Writes one line to standard error, and so to the transcript, whatever a model or a provider put in the text. */
export function logProgress(text: string, maxLength = 160): void {
  const line = text.replace(/[\s\p{Cc}\p{Cf}]+/gu, " ").trim();
  process.stderr.write(`${shorten(line, maxLength)}\n`);
}

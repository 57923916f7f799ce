/** Why a request is turned away with a 403. It is not counted, and the run goes on. */
export class Refusal extends Error {}

/** The jail's own text, made short and printable enough to stand in a message. */
export function quoted(text: string): string {
  return JSON.stringify(text.slice(0, 100).replace(/[^ -~]/g, "?"));
}

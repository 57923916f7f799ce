import type { DismissalNote } from "./types.ts";

/** A dismissed finding's notes after someone dismisses it again. Null if that adds nothing. Each person has one note. */
export function withLaterDismissal(notes: DismissalNote[], note: DismissalNote): DismissalNote[] | null {
  const own = notes.find(({ by }) => by === note.by);
  if (!note.reason || own?.reason === note.reason) return null;
  return own ? notes.map((each) => (each === own ? note : each)) : [...notes, note];
}

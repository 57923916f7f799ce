import type { ComponentChildren } from "preact";
import type { PageRequest, View } from "../page.ts";
import { ASKED, CANCELLED, CONFIRMED, ONCE } from "./posted.ts";

export interface Question {
  /** One line, which also identifies the question: if it has changed by the time of the answer, it is asked again. */
  title: string;
  /** What will happen. */
  consequences: ComponentChildren;
  /** The label of the button that goes ahead. */
  confirm?: string;
}

/** Thrown to leave an action until its question has been answered. */
export class Unconfirmed extends Error {
  constructor(readonly question: Question) {
    super(question.title);
  }
}

/**
 * Returns once the person has confirmed. Until then it leaves the action, and the question is shown. The action then
 * runs again from its start, so call this after the access check and before any change.
 */
export function confirmFirst({ confirmed }: PageRequest, question: Question): void {
  if (!confirmed?.includes(question.title)) throw new Unconfirmed(question);
}

/** `asked` is the sealed form. The answer is a submission of its own, with a new `once`. */
export function questionView(
  { title, consequences, confirm = "Confirm" }: Question,
  asked: string,
  once: string,
): View {
  const body = (
    <form method="post" class="card alone">
      <h1>{title}</h1>
      <div class="prose">{typeof consequences === "string" ? <p>{consequences}</p> : consequences}</div>
      <input type="hidden" name={ASKED} value={asked} />
      <input type="hidden" name={ONCE} value={once} />
      <div class="actions">
        <button type="submit" class="primary" name={CONFIRMED} value={title}>
          {confirm}
        </button>
        <button type="submit" name={CANCELLED}>
          Cancel
        </button>
      </div>
    </form>
  );
  return { title, body };
}

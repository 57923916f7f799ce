import { addSubmission, findLatestSubmission, removeSubmission } from "../../../infra/db/submissions.ts";
import { problemOf } from "../../http/errors.ts";
import type { PageRequest } from "../page.ts";
import { confirmFirst, Unconfirmed } from "./confirm.tsx";
import type { Posted } from "./posted.ts";

const RECENT_MS = 15 * 60_000;

const REPEAT = {
  title: "Send this form again?",
  consequences: "You have already sent it, with the same values. Sending it again does the same thing a second time.",
  confirm: "Send it again",
};

interface Sending {
  posted: Posted;
  address: string;
  /** Whether the action asks its own question about the same text from a fresh page. */
  asksItself: boolean;
}

/**
 * Runs an action, unless it repeats a submission, which takes a confirmation. A reload sends the same `once` again.
 * Back loads the page afresh, with a new `once` and the old text, so text is also compared with the latest submission.
 */
export async function runOnce<Result>(
  request: PageRequest,
  { posted, address, asksItself }: Sending,
  action: () => Promise<Result>,
): Promise<Result> {
  if (!posted.once) return action();
  const { db, secrets } = request.services;
  const userId = request.caller.user.id;
  const content = secrets.fingerprint(JSON.stringify([userId, address, posted.name, posted.fields]));
  const key = secrets.fingerprint(`${content}/${posted.once}`);
  if (posted.typed.length > 0 && !asksItself) {
    const latest = await findLatestSubmission(db, userId);
    if (latest?.content === content && Date.now() - latest.createdAt.getTime() < RECENT_MS)
      confirmFirst(request, REPEAT);
  }
  if (!(await addSubmission(db, { key, userId, content }))) throw new Unconfirmed(REPEAT);
  try {
    return await action();
  } catch (error) {
    // After a fault of ours the action may have taken effect, so that submission still counts.
    if (error instanceof Unconfirmed || problemOf(error)) await removeSubmission(db, key);
    throw error;
  }
}

/** A problem that the person can put right. Its message names the cause and the fix, and is shown without a stack. */
export class UserError extends Error {
  override readonly name: string = "UserError";
}

/** Model SDKs also throw plain objects that have a message. */
export function messageOf(error: unknown): string {
  return String(typeof error === "object" && error !== null && "message" in error ? error.message : error);
}

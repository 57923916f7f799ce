import { UserError } from "../../domain/errors.ts";

export type ForgeErrorKind = "rate-limited" | "unavailable" | "credentials" | "permission" | "not-found" | "rejected";

/** The only error that leaves an adapter. Its message names the fix and holds no secret. */
export class ForgeError extends UserError {
  constructor(
    readonly kind: ForgeErrorKind,
    message: string,
    readonly retryAfterMs: number | null = null,
  ) {
    super(message);
  }

  get isRetryable(): boolean {
    return this.kind === "rate-limited" || this.kind === "unavailable";
  }
}

export function isForgeError(error: unknown, ...kinds: [ForgeErrorKind, ...ForgeErrorKind[]]): error is ForgeError {
  return error instanceof ForgeError && kinds.includes(error.kind);
}

/** For `catch`, where a thing that is not there is an answer and no failure. */
export function nullIfNotFound(error: unknown): null {
  if (isForgeError(error, "not-found")) return null;
  throw error;
}

import { UserError } from "../../domain/errors.ts";

export type ForgeErrorKind = "rate-limited" | "unavailable" | "credentials" | "permission" | "not-found" | "rejected";

/** The only error that leaves an adapter. Its message names the fix and holds no secret. */
export class ForgeError extends UserError {
  constructor(
    readonly kind: ForgeErrorKind,
    message: string,
    readonly retryAfterMs: number | null = null,
    /** The message without the fix, where that is meant for the service's operator. */
    readonly said = message,
  ) {
    super(message);
  }

  get isRetryable(): boolean {
    return this.kind === "rate-limited" || this.kind === "unavailable";
  }
}

/** An error whose `fix` is for the service's operator, and so is no part of `said`. */
export function errorWithFix(kind: ForgeErrorKind, said: string, fix: string): ForgeError {
  return new ForgeError(kind, `${said} ${fix}`, null, said);
}

export function isForgeError(error: unknown, ...kinds: [ForgeErrorKind, ...ForgeErrorKind[]]): error is ForgeError {
  return error instanceof ForgeError && kinds.includes(error.kind);
}

/** For `catch`, where a thing that is not there is an answer and no failure. */
export function nullIfNotFound(error: unknown): null {
  if (isForgeError(error, "not-found")) return null;
  throw error;
}

/** For `catch`, where a forge that cannot be asked must not fail the whole. */
export function ifForgeFails<Value>(fallback: Value): (error: unknown) => Value {
  return (error) => {
    if (error instanceof ForgeError) return fallback;
    throw error;
  };
}

const STATUS_KINDS: Record<number, ForgeErrorKind> = {
  401: "credentials",
  403: "permission",
  404: "not-found",
  408: "unavailable",
  429: "rate-limited",
};

/** The error for an HTTP failure, by the usual meaning of its status. `fixes` are added to the message, by kind. */
export function httpError(
  { status, headers }: Response,
  message: string,
  fixes: Partial<Record<ForgeErrorKind, string>>,
): ForgeError {
  const kind = STATUS_KINDS[status] ?? (status >= 500 ? "unavailable" : "rejected");
  const text = fixes[kind] ? `${message} ${fixes[kind]}` : message;
  return new ForgeError(kind, text, kind === "rate-limited" ? retryAfterMs(headers) : null, message);
}

/** At least a second, and a minute when the answer names no wait. */
function retryAfterMs(headers: Headers): number {
  const after = headers.get("retry-after") ?? "";
  const reset = Number(headers.get("ratelimit-reset")) * 1000;
  const waits = [Number(after) * 1000, Date.parse(after) - Date.now(), reset - Date.now()];
  return Math.max(1000, waits.find((wait) => wait > 0) ?? 60_000);
}

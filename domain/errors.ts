/** A problem that the person can put right. Its message names the cause and the fix, and is shown without a stack. */
export class UserError extends Error {
  override readonly name: string = "UserError";
}

/** Model SDKs also throw plain objects that have a message. */
export function messageOf(error: unknown): string {
  return String(typeof error === "object" && error !== null && "message" in error ? error.message : error);
}

export type ProblemStatus = 400 | 401 | 403 | 404 | 405 | 409 | 413 | 422 | 429 | 503;

/** A request that cannot be granted. Routes, pages, MCP tools and comment commands each show it in their own way. */
export class Problem extends UserError {
  constructor(
    readonly status: ProblemStatus,
    readonly code: string,
    message: string,
    /** `field` names the input at fault. `retry_after` is in seconds. */
    readonly details?: Record<string, unknown>,
  ) {
    super(message);
  }
}

export interface FieldFault {
  field: string;
  message: string;
}

export function invalid(field: string, message: string): Problem {
  return invalidFields([{ field, message }]);
}

/** A 422 whose message and `field` are the first fault's. With several, `faults` lists them all. */
export function invalidFields(faults: [FieldFault, ...FieldFault[]]): Problem {
  const [{ field, message }] = faults;
  return new Problem(422, "invalid_value", message, { field, ...(faults.length > 1 && { faults }) });
}

/** The fields that an error blames, if any. */
export function faultsOf(error: unknown): FieldFault[] {
  if (!(error instanceof Problem)) return [];
  const { field, faults } = (error.details ?? {}) as { field?: string; faults?: FieldFault[] };
  return faults ?? (field ? [{ field, message: error.message }] : []);
}

/** A failed query's own message lists its parameters, which may be keys or code. Its cause is the database's error. */
export function withoutQueryData(error: unknown): unknown {
  return error instanceof Error && "query" in error && "params" in error ? error.cause : error;
}

import { UserError } from "./errors.ts";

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

export function invalid(field: string, message: string): Problem {
  return new Problem(422, "invalid_value", message, { field });
}

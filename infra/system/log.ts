import { DrizzleQueryError } from "drizzle-orm";
import { type Logger, pino } from "pino";

export type Log = Logger;

/** A failed query's own message lists its parameters, which may be keys or code. */
export function withoutQueryData(error: unknown): unknown {
  return error instanceof DrizzleQueryError ? error.cause : error;
}

/** Only these three fields: errors of HTTP and database clients carry whole requests in their others. */
function describe(thrown: unknown): object {
  const error = withoutQueryData(thrown);
  return error instanceof Error
    ? { type: error.name, message: error.message, stack: error.stack }
    : { message: String(error) };
}

/** JSON lines, by default on standard error. Log an error under the key `err`. */
export function createLog(level: string, destination: { write(line: string): void } = process.stderr): Log {
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino(
    { level, base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters, serializers: { err: describe } },
    destination,
  );
}

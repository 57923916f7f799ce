import { type Logger, pino } from "pino";
import { withoutQueryData } from "../../domain/errors.ts";

export type Log = Logger;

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

import { messageOf, UserError, withoutQueryData } from "../../domain/errors.ts";
import { type Database, openDatabase } from "./database.ts";

/** Opens the service's database, with errors that an operator can act on. */
export async function connectDatabase(url: string): Promise<Database> {
  if (!/^postgres(ql)?:\/\//i.test(url)) {
    throw new UserError("DATABASE_URL must be a PostgreSQL address, such as postgres://user:password@host/assay.");
  }
  return openDatabase(url).catch((error) => {
    const cause = error instanceof AggregateError ? error.errors[0] : withoutQueryData(error);
    throw new UserError(`Cannot open the database (${messageOf(cause)}). Check DATABASE_URL and the server.`);
  });
}

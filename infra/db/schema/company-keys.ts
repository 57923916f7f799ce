import { pgTable, text } from "drizzle-orm/pg-core";
import type { Provider } from "../../../domain/providers.ts";
import { keyColumns } from "./accounts.ts";

/** The instance's model keys. They belong to no person, so they outlast whoever saved them. */
export const companyKeys = pgTable("company_keys", {
  provider: text().$type<Provider>().primaryKey(),
  ...keyColumns(),
});

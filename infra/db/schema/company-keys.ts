import { pgTable, text } from "drizzle-orm/pg-core";
import type { Provider } from "../../../domain/providers.ts";
import type { CredentialRefusal } from "../../../domain/upstream/provider-failure.ts";
import { createdAt } from "./columns.ts";

/** The instance's model keys. They belong to no person, so they outlast whoever saved them. */
export const companyKeys = pgTable("company_keys", {
  provider: text().$type<Provider>().primaryKey(),
  sealedKey: text().notNull(),
  workspaceId: text(),
  /** What the provider refused when the key was saved. */
  refusal: text().$type<CredentialRefusal>(),
  createdAt: createdAt(),
});

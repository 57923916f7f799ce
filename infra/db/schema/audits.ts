import { jsonb, pgTable, uuid } from "drizzle-orm/pg-core";
import type { AuditPlan } from "../../../domain/audit/plan.ts";
import type { AuditReport } from "../../../domain/audit/report.ts";
import { CASCADE } from "./columns.ts";
import { runs } from "./tasks.ts";

export const audits = pgTable("audits", {
  runId: uuid()
    .primaryKey()
    .references(() => runs.id, CASCADE),
  plan: jsonb().$type<AuditPlan>().notNull(),
  /** Null until the run ends, and for good if no model answered. */
  report: jsonb().$type<AuditReport>(),
});

import { z } from "zod";
import { CONFIDENCES } from "../findings/types.ts";

const findingSchema = z.object({
  id: z.string(),
  path: z.string(),
  line: z.int(),
  severity: z.enum(["blocking", "not_blocking"]),
  confidence: z.enum(CONFIDENCES).nullable(),
  title: z.string(),
  body: z.string().describe("The failing sequence"),
  advice: z.string().nullable(),
  models: z.array(z.string()).describe("Those that reported it"),
  silent_models: z.array(z.string()).describe("Those that answered on its file and did not report it"),
});

/** A finding's title, body and advice are cleaned Markdown. All else is plain text. */
export const auditReportSchema = z.object({
  commit: z.string(),
  models: z.array(z.string()),
  findings: z.array(findingSchema),
  parts: z.array(z.object({ name: z.string(), files: z.array(z.string()), answered_by: z.array(z.string()) })),
  failures: z.array(z.object({ model: z.string(), part: z.string(), message: z.string() })),
  not_audited: z.array(z.object({ path: z.string(), reason: z.string() })),
  config_problem: z.string().nullable(),
  run: z.object({ model_requests: z.int(), tokens: z.int(), cost_usd: z.number().nullable() }),
});

export type AuditReport = z.infer<typeof auditReportSchema>;
export type AuditFinding = z.infer<typeof findingSchema>;

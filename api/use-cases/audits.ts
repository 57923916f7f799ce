import { z } from "zod";
import { startAudit } from "../../app/runs/start-audit.ts";
import type { Services } from "../../app/services.ts";
import { MAX_MODELS } from "../../domain/audit/auditors.ts";
import { MAX_BRIEF_CHARACTERS } from "../../domain/audit/plan.ts";
import { type Caller, type RepositoryRef, repositoryFor } from "../access.ts";
import { parse, requiredText, type WithBody } from "../input.ts";
import { showTask } from "../views/tasks.ts";

export const auditInput = z.strictObject({
  ref: requiredText(255).default("HEAD").describe("A branch, a tag or a full SHA. By default, the default branch."),
  models: z.array(requiredText(200)).max(MAX_MODELS).default([]),
  parts: z.array(requiredText(1000)).max(100).default([]),
  brief: requiredText(MAX_BRIEF_CHARACTERS).nullable().default(null).describe("Replaces the default brief"),
});

export async function askForAudit(services: Services, caller: Caller, input: RepositoryRef & WithBody) {
  const access = await repositoryFor(services, caller, input, "audit");
  const request = { ...parse(auditInput, input.body), by: caller.user.login };
  const task = await startAudit(services, access.repository, request);
  return showTask(services.db, caller, { ...access, task, pull: null });
}

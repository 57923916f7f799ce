import { z } from "zod";
import { PERMISSIONS } from "../../domain/access.ts";
import { fullName } from "../../domain/links.ts";
import type { RepositoryAccess } from "../access.ts";
import { listView, timeView } from "./common.ts";

export const repositoryView = z.object({
  owner: z.string(),
  name: z.string(),
  full_name: z.string(),
  forge: z.string(),
  url: z.string(),
  enabled: z.boolean(),
  problem: z.string().nullable().describe("Why the remote could not be reached when it was last tried"),
  permission: z.enum(PERMISSIONS),
  created_at: timeView,
});

export function showRepository({ repository, permission }: RepositoryAccess): z.infer<typeof repositoryView> {
  const { owner, name, forge, url, enabled, problem, createdAt } = repository;
  const created_at = createdAt.toISOString();
  return { owner, name, full_name: fullName(repository), forge, url, enabled, problem, permission, created_at };
}

const refusalView = z.object({ limit: z.string(), message: z.string(), lifts_at: timeView });

export const spendView = z.object({ model_requests: z.int(), tokens: z.int(), cost_usd: z.number().nullable() });
export const dollarTotalView = z.object({
  known_usd: z.number().describe("The dollars of all that had a price"),
  unpriced_runs: z.int().describe("Runs that used a model with no known price"),
});
const dayView = spendView.extend({ date: z.iso.date(), runs: z.int(), ...dollarTotalView.shape });

export const usageView = listView(dayView).extend({
  time_zone: z.string(),
  today: z
    .object({
      date: z.iso.date(),
      runs: z.int(),
      usd_spent: z.number(),
      usd_reserved: z.number(),
      reached: z.array(refusalView),
      waiting: z.array(refusalView.extend({ pull: z.int() })),
    })
    .nullable()
    .describe("What counts against today's limits. Null when no worker answers."),
});

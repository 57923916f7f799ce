import { z } from "zod";
import { INHERITABLE_KEYS, inheritedKeys, valuesOf } from "../../domain/inheritance/configuration.ts";
import { versionOf } from "../../domain/inheritance/versions.ts";
import { PAYER_KINDS } from "../../domain/payer.ts";
import { limitsInForce } from "../../domain/quota/limits-in-force.ts";
import { type Settings, settingsSchema } from "../../domain/settings.ts";
import type { StoredSettings } from "../../infra/db/review-settings.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import { loginView } from "./common.ts";

const limitsView = z.object({
  runs_per_day: z.int(),
  usd_per_day: z.number().nullable(),
  usd_per_run: z.number().nullable(),
  is_instance_cap: z.boolean().describe("Whether `usd_per_day` is the cap that all repositories share"),
});

export type LimitsView = z.infer<typeof limitsView>;

export const settingsView = settingsSchema
  .extend({
    agent: loginView,
    payer: z.enum(PAYER_KINDS),
    uses_key_of: loginView.nullable().describe("Null while reviews are off, or the company pays"),
    inherited: z.array(z.enum(INHERITABLE_KEYS)).describe("The keys that follow the instance, or for it the defaults"),
    version: z.int().describe("Rises with each change. Send it as `if_version`."),
    limits: limitsView.describe("The limits in force, with the instance's cap"),
    warning: z.string().describe("Why reviews that are on cannot run"),
  })
  .partial()
  .extend({ enabled: z.boolean() });

export const savedInstanceView = settingsView.extend({
  kept: z
    .array(z.object({ repository: z.string(), reason: z.string() }))
    .optional()
    .describe("Repositories that kept the values they had, which are now their own"),
});

export function showSettings(stored: StoredSettings, payer: User | undefined) {
  const values = valuesOf(stored);
  return {
    ...values,
    agent: { login: values.agent },
    uses_key_of: stored.enabled && payer ? { login: payer.login } : null,
    inherited: inheritedKeys(stored),
    version: versionOf(stored.versions),
  };
}

export function showLimits(settings: Settings, instanceCap: number | null): LimitsView {
  const { runsPerDay, usdPerDay, usdPerRun, isInstanceCap } = limitsInForce(settings, instanceCap);
  return { runs_per_day: runsPerDay, usd_per_day: usdPerDay, usd_per_run: usdPerRun, is_instance_cap: isInstanceCap };
}

import { z } from "zod";
import { omit } from "../../domain/collections.ts";
import { INHERITABLE_KEYS } from "../../domain/inheritance/configuration.ts";
import type { GivenSettings } from "../../domain/inheritance/own-settings.ts";
import { fieldsOf } from "../../domain/json.ts";
import { DEFAULT_USD } from "../../domain/limits.ts";
import { PAYER_KINDS } from "../../domain/payer.ts";
import { DEFAULT_AGENT, dollarsSchema, settingsSchema } from "../../domain/settings.ts";

export const TERMS =
  "While reviews are on, every review uses your model key, as does every fix, answer and audit, and you pay for them.";

const agentAsRead = z.object({ login: z.string() }).transform(({ login }) => login);

const READ_ONLY = z.unknown().optional().describe("Ignored, so that what was read can be sent back");
const cap = (usual: number) =>
  dollarsSchema
    .nullish()
    .describe(`Left out, it is the instance's, or ${usual} wherever the model has a price. Null is no cap.`);

const settingKeys = {
  ...settingsSchema.shape,
  agent: z.union([z.string(), agentAsRead], "must be an agent's login").default(DEFAULT_AGENT),
  enabled: z.boolean().default(true),
  payer: z
    .enum(PAYER_KINDS)
    .optional()
    .describe("Whose key pays: yours, or the company's, which only an instance admin can give. Left out, it stays."),
  inherited: z
    .array(z.enum(INHERITABLE_KEYS))
    .max(100)
    .optional()
    .describe("Keys that follow the instance, unless they come with a new value"),
  usd_per_review: cap(DEFAULT_USD.perRun),
  usd_per_day: cap(DEFAULT_USD.perDay),
  unpriced_models: settingsSchema.shape.unpriced_models
    .unwrap()
    .optional()
    .describe("Left out, it is refuse if a dollar cap is given. Allow holds only with the default caps."),
};

const accept_terms = z
  .boolean("must be true, to agree that every review uses your model key")
  .optional()
  .describe(TERMS);

export const settingsInput = z.strictObject({
  ...settingKeys,
  accept_terms,
  if_version: z.int().min(0).optional().describe("The `version` that was read. After a newer save, the answer is 409."),
  uses_key_of: READ_ONLY,
  version: READ_ONLY,
  warning: READ_ONLY,
  limits: READ_ONLY,
});

export const instanceSettingsInput = settingsInput.extend({
  usd_per_day: dollarsSchema.nullable().default(null).describe("A cap over all repositories together"),
  apply_to_existing: z.boolean().default(false).describe("Also turn on each repository that was never configured"),
  kept: READ_ONLY,
});

export const manySettingsInput = z.strictObject({
  ...settingKeys,
  accept_terms,
  repositories: z.array(z.string()).min(1).max(10_000).optional().describe("As owner/name. Left out, all of them."),
});

/** The settings that the body holds, without the defaults that parsing added. */
export function givenIn(body: unknown, parsed: GivenSettings): GivenSettings {
  const keys = Object.keys(parsed) as (keyof GivenSettings)[];
  return omit(
    parsed,
    keys.filter((key) => !(key in settingKeys) || fieldsOf(body)[key] === undefined),
  );
}

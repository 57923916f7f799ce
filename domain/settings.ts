import { z } from "zod";
import { BLOCK_ON } from "./evidence/types.ts";
import { DEFAULT_USD, MAX_USD, type Range, RUN_LIMITS, wholeNumberIn } from "./limits.ts";
import { EFFORTS } from "./models.ts";
import { PROVIDERS } from "./providers.ts";
import { DELIVERIES, ENVIRONMENT_MODES, RUNTIMES } from "./run.ts";
import { pricesSchema } from "./spend/prices.ts";

export const DEFAULT_AGENT = "assay";

const whole = (range: Range) => {
  const hint = `must be ${wholeNumberIn(range)}`;
  return z.int(hint).min(range.min, hint).max(range.max, hint);
};
const DOLLARS_HINT = `must be a number of dollars above 0 and at most ${MAX_USD.toLocaleString("en-US")}, written like 2.50 or 1200`;
export const dollarsSchema = z.number(DOLLARS_HINT).positive(DOLLARS_HINT).max(MAX_USD, DOLLARS_HINT);

function isTimeZone(timeZone: string): boolean {
  try {
    return /^[A-Za-z]/.test(timeZone) && Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

/** A repository's settings, under their public names. */
export const settingsSchema = z.strictObject({
  agent: z.string().min(1).max(254).default(DEFAULT_AGENT),
  runtime: z.enum(RUNTIMES).default("builtin"),
  command: z.string().trim().min(1).max(65_536).nullable().default(null),
  provider: z.enum(PROVIDERS).nullable().default(null),
  model: z.string().trim().min(1).max(200).nullable().default(null),
  effort: z.enum(EFFORTS).nullable().default(null),
  trigger: z.enum(["push", "open", "request"]).default("push"),
  authors: z.enum(["all", "people", "agents"]).default("all"),
  drafts: z.boolean().default(false),
  trusted_authors: z.array(z.string().trim().min(1).max(254)).max(200).default([]),
  mode: z.enum(["gate", "advisory"]).default("gate"),
  block_on: z.enum(BLOCK_ON).default("any"),
  autofix: z.boolean().default(false),
  fix_delivery: z.enum(DELIVERIES).default("commit"),
  fix_approval: z.boolean().default(false),
  daily_limit: whole({ min: 1, max: 1000 }).default(50),
  tokens_per_review: whole(RUN_LIMITS.tokens).default(RUN_LIMITS.tokens.default),
  requests_per_review: whole(RUN_LIMITS.requests).default(RUN_LIMITS.requests.default),
  minutes_per_review: whole({ min: 1, max: RUN_LIMITS.seconds.max / 60 }).default(RUN_LIMITS.seconds.default / 60),
  usd_per_review: dollarsSchema.nullable().default(DEFAULT_USD.perRun),
  usd_per_day: dollarsSchema.nullable().default(DEFAULT_USD.perDay),
  /** What the default dollar caps do with a model that has no price. Any other cap refuses it. */
  unpriced_models: z.enum(["allow", "refuse"]).default("allow"),
  prices: pricesSchema.default({}),
  reviews_per_author_per_hour: whole({ min: 1, max: 1000 }).nullable().default(null),
  time_zone: z.string().refine(isTimeZone, "must be an IANA time zone, such as Europe/Lisbon").default("UTC"),
  /** Null takes the runtime's default. */
  verify: z.boolean().nullable().default(null),
  analyzers: z.boolean().nullable().default(null),
  environment: z.enum(ENVIRONMENT_MODES).default("off"),
});

export type Settings = z.infer<typeof settingsSchema>;

import type { Settings } from "../settings.ts";
import { BACKGROUND_AT_ONCE } from "./ledger.ts";
import type { Limits, QuotaDenial } from "./types.ts";

const REVIEWS_PER_PULL = { automatic: 10, all: 20 };

/** All that decides a repository's admissions, as it stands in the settings. */
export interface QuotaPolicy {
  /** `owner/name`. */
  name: string;
  payer: string | null;
  settings: Settings;
  instance: { usdPerDay: number | null; timeZone: string };
  hourMs: number;
}

/** The static runtime calls no model, so no dollar cap stands in its way. */
export function repositoryLimits({ settings, hourMs }: QuotaPolicy): Limits {
  const isFree = settings.runtime === "static";
  return {
    runsPerDay: settings.daily_limit,
    usdPerDay: isFree ? null : settings.usd_per_day,
    usdPerRun: isFree ? null : settings.usd_per_review,
    backgroundAtOnce: BACKGROUND_AT_ONCE,
    reviewsPerAuthor: settings.reviews_per_author_per_hour,
    hourMs,
    perPull: REVIEWS_PER_PULL,
  };
}

/** `usdPerRun` is the cap that the repository gave the run. */
export function instanceLimits({ settings, instance, hourMs }: QuotaPolicy, usdPerRun: number | null): Limits {
  return {
    runsPerDay: null,
    usdPerDay: settings.runtime === "static" ? null : instance.usdPerDay,
    usdPerRun,
    backgroundAtOnce: null,
    reviewsPerAuthor: null,
    hourMs,
    perPull: null,
  };
}

/** A cap over all repositories holds for every model. */
export function allowsUnpriced({ settings, instance }: QuotaPolicy): boolean {
  return settings.unpriced_models === "allow" && instance.usdPerDay === null;
}

/** Every ledger calls its dollar cap `usd`. This marks a denial as coming from the instance's. */
export function asInstanceDenial(denial: QuotaDenial): QuotaDenial {
  return denial.limit === "usd" ? { ...denial, limit: "instance_usd" } : denial;
}

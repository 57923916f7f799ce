import type { Settings } from "../settings.ts";
import type { Limits } from "./types.ts";

const REVIEWS_PER_PULL = { automatic: 10, all: 20 };

/** All that decides a repository's admissions, as it stands in the settings. */
export interface Policy {
  /** `owner/name`. */
  name: string;
  payer: string | null;
  settings: Settings;
  instance: { usdPerDay: number | null; timeZone: string };
  hourMs: number;
}

export function repositoryLimits({ settings, instance, hourMs }: Policy): Limits {
  const caps = [settings.usd_per_day, instance.usdPerDay].filter((cap) => cap !== null);
  return {
    runsPerDay: settings.daily_limit,
    usdPerDay: settings.usd_per_day,
    usdPerRun: settings.usd_per_review === null ? null : Math.min(settings.usd_per_review, ...caps),
    usdCeiling: null,
    reviewsPerAuthor: settings.reviews_per_author_per_hour,
    hourMs,
    perPull: REVIEWS_PER_PULL,
  };
}

/** `granted` is what the repository has reserved for the run. */
export function instanceLimits(policy: Policy, granted: number | null): Limits {
  return {
    ...repositoryLimits(policy),
    runsPerDay: null,
    usdPerDay: policy.instance.usdPerDay,
    usdCeiling: granted,
    reviewsPerAuthor: null,
    perPull: null,
  };
}

import type { Settings } from "../settings.ts";

/** The limits that a repository's runs meet. A null is no cap. */
export interface LimitsInForce {
  runsPerDay: number;
  /** The lower of the repository's own cap and the instance's. */
  usdPerDay: number | null;
  /** Whether `usdPerDay` is the cap that all repositories share. */
  isInstanceCap: boolean;
  usdPerRun: number | null;
}

function lowest(...caps: (number | null)[]): number | null {
  const set = caps.filter((cap) => cap !== null);
  return set.length > 0 ? Math.min(...set) : null;
}

export function limitsInForce(
  settings: Pick<Settings, "daily_limit" | "usd_per_day" | "usd_per_review">,
  instanceCap: number | null,
): LimitsInForce {
  const usdPerDay = lowest(settings.usd_per_day, instanceCap);
  return {
    runsPerDay: settings.daily_limit,
    usdPerDay,
    isInstanceCap: usdPerDay !== settings.usd_per_day,
    usdPerRun: lowest(settings.usd_per_review, usdPerDay),
  };
}

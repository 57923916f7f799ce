import type { Part, RunConfig } from "../run.ts";
import type { Snapshot } from "./snapshot.ts";

/** The jails that a review needs. It holds nothing of the change, so it may enter a history. */
export interface ReviewPlan {
  parts: { part: Part; weight: number }[];
  /** The weight that is kept back for verification. */
  reserve: number;
  analyze: boolean;
  verify: boolean;
}

export const NOTHING_TO_DO: ReviewPlan = { parts: [], reserve: 0, analyze: false, verify: false };

/** An agent's fixed cost, as an equivalent number of bytes of diff. */
const BASE_WEIGHT = 40_000;
const VERIFICATION_SHARE = 0.15;

export function planReview({ shortcut, groups }: Snapshot, { runtime, analyzers, verify }: RunConfig): ReviewPlan {
  if (shortcut) return NOTHING_TO_DO;
  const parts = (runtime === "static" ? [] : groups).map(({ bytes }, index) => ({
    part: `find/${index}` as const,
    weight: bytes + BASE_WEIGHT,
  }));
  // A single agent gets the whole budget: it seldom spends all, and should not be stopped below the stated limits.
  const reserve =
    verify && parts.length > 1 ? parts.reduce((sum, { weight }) => sum + weight * VERIFICATION_SHARE, 0) : 0;
  return { parts, reserve, analyze: analyzers, verify };
}

export interface Range {
  min: number;
  max: number;
}

/** The allowed range and the default of each limit on a run, for both the command line and the settings. */
export const RUN_LIMITS = {
  tokens: { min: 100_000, max: 50_000_000, default: 2_000_000 },
  requests: { min: 1, max: 10_000, default: 200 },
  seconds: { min: 1, max: 86_400, default: 1800 },
} satisfies Record<string, Range & { default: number }>;

/** The caps that hold unless others are chosen. A model with no price runs outside them. */
export const DEFAULT_USD = { perRun: 5, perDay: 50 };

export const MAX_USD = 1_000_000;

export function wholeNumberIn({ min, max }: Range): string {
  return `a whole number from ${min.toLocaleString("en-US")} to ${max.toLocaleString("en-US")}`;
}

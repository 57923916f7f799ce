export interface Range {
  least: number;
  most: number;
}

/** The allowed range and the default of each limit on a run, for both the command line and the settings. */
export const RUN_LIMITS = {
  tokens: { least: 100_000, most: 50_000_000, usual: 2_000_000 },
  requests: { least: 1, most: 10_000, usual: 200 },
  seconds: { least: 1, most: 86_400, usual: 1800 },
} satisfies Record<string, Range & { usual: number }>;

/** The caps that hold unless others are chosen. A model with no price runs outside them. */
export const DEFAULT_USD = { perRun: 5, perDay: 50 };

export const MAX_USD = 1_000_000;

export function wholeNumberIn({ least, most }: Range): string {
  return `a whole number from ${least.toLocaleString("en-US")} to ${most.toLocaleString("en-US")}`;
}

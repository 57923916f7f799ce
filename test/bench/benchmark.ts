import type { repositories } from "../support/repository.ts";

export interface Context {
  /** Removed after the benchmark. */
  repos: ReturnType<typeof repositories>;
}

export interface Figures {
  measured: number;
  baseline: number;
}

export interface Benchmark {
  name: string;
  what: string;
  against: string;
  unit: "bytes" | "requests" | "req/s" | "ms" | "MB" | "set-ups";
  /** Left out of a figure that is only shown. */
  target?: string;
  meetsTarget?(figures: Figures): boolean;
  run(context: Context): Promise<Figures>;
}

type Sample = () => Promise<number>;

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** The medians of samples taken in turn, so that other load falls on both alike. The first round only warms up. */
export async function interleaved(rounds: number, measure: Sample, measureBaseline: Sample): Promise<Figures> {
  const pairs: Figures[] = [];
  for (let round = 0; round <= rounds; round++)
    pairs.push({ measured: await measure(), baseline: await measureBaseline() });
  const warm = pairs.slice(1);
  return { measured: median(warm.map((pair) => pair.measured)), baseline: median(warm.map((pair) => pair.baseline)) };
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Lets several rows of the table take their figures from one measurement. */
export function shared<T>(measure: (context: Context) => Promise<T>): (context: Context) => Promise<T> {
  let result: Promise<T>;
  return (context) => {
    result ??= measure(context);
    return result;
  };
}

import type { OnProgress } from "./install/installer.ts";

export interface ServiceOptions {
  folder: string;
  /** Whether the data must outlast the process. */
  durable: boolean;
  /** By default, a free one. */
  port?: number;
  progress: OnProgress;
  /** Cancels the start. It has no effect once the service is ready. */
  signal?: AbortSignal | undefined;
}

export interface Service {
  /** Resolves with a message if the service dies by itself. */
  ended: Promise<string>;
  stop(): Promise<void>;
}

/** Waits for two concurrent starts. If one fails, the other is stopped. */
export async function bothStarted<A extends Service | null, B extends Service | null>(
  first: Promise<A> | A,
  second: Promise<B> | B,
): Promise<[A, B]> {
  const outcomes = await Promise.allSettled([first, second]);
  if (outcomes.some(({ status }) => status === "rejected")) {
    await Promise.all(outcomes.map((outcome) => outcome.status === "fulfilled" && outcome.value?.stop()));
  }
  return Promise.all([first, second]);
}

/** A stop that can be called twice, as by a signal handler and a `finally`. */
export function onlyOnce(stop: () => Promise<void>): () => Promise<void> {
  let stopping: Promise<void> | undefined;
  return () => {
    stopping ??= stop();
    return stopping;
  };
}

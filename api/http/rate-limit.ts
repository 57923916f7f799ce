import { RateLimiterMemory, type RateLimiterRes } from "rate-limiter-flexible";
import { Problem } from "../../domain/errors.ts";

/** Counts by key, a minute at a time, in this process. */
export class RateLimit {
  private readonly counts: RateLimiterMemory;

  constructor(
    private readonly perMinute: number,
    private readonly what: string,
  ) {
    this.counts = new RateLimiterMemory({ points: perMinute, duration: 60 });
  }

  async count(key: string): Promise<void> {
    const state = await this.counts.penalty(key);
    if (state.consumedPoints > this.perMinute) throw this.refusal(state);
  }

  /** Refuses a key that has reached the limit, without counting. */
  async check(key: string): Promise<void> {
    const state = await this.counts.get(key);
    if (state && state.msBeforeNext > 0 && state.consumedPoints >= this.perMinute) throw this.refusal(state);
  }

  private refusal({ msBeforeNext }: RateLimiterRes): Problem {
    const seconds = Math.ceil(msBeforeNext / 1000);
    const message = `Too many ${this.what}: the limit is ${this.perMinute} a minute. Try again in ${seconds} s.`;
    return new Problem(429, "rate_limited", message, { retry_after: seconds });
  }
}

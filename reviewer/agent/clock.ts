const RESERVED_SHARE = 0.3;
const MAX_RESERVED_SECONDS = 180;

/** Keeps the agent within its time limit, counted from the start of the process. */
export class Clock {
  private slowestRequest = 0;

  constructor(private readonly seconds: number) {}

  get secondsLeft(): number {
    return this.seconds - process.uptime();
  }

  /** What remains before the time kept for the answer and its repair. */
  get secondsToWork(): number {
    const share = Math.min(this.seconds * RESERVED_SHARE, MAX_RESERVED_SECONDS);
    return this.secondsLeft - Math.max(share, 2 * this.slowestRequest);
  }

  get hasTimeForTurn(): boolean {
    return this.secondsToWork > this.slowestRequest;
  }

  get hasTimeForAnswer(): boolean {
    return this.secondsLeft > this.slowestRequest;
  }

  /** With a margin, since an answer is usually longer than any turn before it. */
  get hasTimeForTwoAnswers(): boolean {
    return this.secondsLeft > 3 * this.slowestRequest;
  }

  async time<T>(request: () => Promise<T>): Promise<T> {
    const started = process.uptime();
    const result = await request();
    this.slowestRequest = Math.max(this.slowestRequest, process.uptime() - started);
    return result;
  }
}

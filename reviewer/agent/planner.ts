import { type BudgetTracker, tokensIn } from "./budget-tracker.ts";

const MAX_ANSWER_CAP = 16_000;
/** Below this an answer is unlikely to be whole. */
export const MIN_CAP = 256;
const MIN_WORKING_CAP = 2000;
const TYPICAL_TURN_TOKENS = 400;
const TYPICAL_ANSWER_TOKENS = 1000;
const BYTES_PER_OUTPUT_TOKEN = 4;
/** Room for the message that asks for the answer or for its repair. */
const NOTE_BYTES = 600;
const MIN_TOOL_BYTES = 2000;
const MAX_TOOL_BYTES = 150_000;

/** The largest whole number up to `limit` that passes, or 0. Whatever is below a passing number must pass too. */
function largest(limit: number, passes: (value: number) => boolean): number {
  let [low, high] = [0, limit];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** These think unless told otherwise, and their thinking counts against the output cap. */
const THINKS = /claude-[a-z]+-[5-9]|gpt-[5-9]/;

/** Sizes each request so that the final answer, and a repair of it, still fit in the budget and the context window. */
export class Planner {
  /** The output cap, the largest that it may grow to, and the last size that the provider reported. Saved in checkpoints. */
  state: { cap: number; maxCap: number; measured: { bytes: number; tokens: number } };
  private readonly contextWindow: number;
  private readonly answerCap: number;

  constructor(
    private readonly budget: BudgetTracker,
    model: string,
    private readonly reservesRepair: boolean,
  ) {
    // Sizes that every current model of the family has. A smaller one shows itself in the provider's error.
    this.contextWindow = /claude|gpt-[5-9]/.test(model) ? 200_000 : 128_000;
    const caps = THINKS.test(model) ? { cap: 32_000, maxCap: 128_000 } : { cap: 16_000, maxCap: 64_000 };
    this.state = { ...caps, measured: { bytes: 0, tokens: 0 } };
    // The answer's share is a tenth of the output that the whole budget could buy.
    const share = largest(MAX_ANSWER_CAP, (cap) => budget.affords([{ bytes: 0, cap: cap * 10, output: 0 }]));
    this.answerCap = Math.max(MIN_WORKING_CAP, share);
  }

  /** Records the provider's own count for a conversation of this size. */
  measure(bytes: number, tokens: number): void {
    this.state.measured = { bytes, tokens };
  }

  /** Some servers count the output cap against the context window. */
  lowerCap(): void {
    this.state.maxCap = Math.max(MIN_CAP, Math.floor(this.state.cap / 4));
    this.state.cap = this.state.maxCap;
  }

  /** Gives more room to a model that ran out of it. */
  raiseCap(): void {
    this.state.cap = Math.min(2 * this.state.cap, this.state.maxCap);
  }

  /** The output cap for a turn that may call tools, or null when it is time to answer. */
  workingCap(bytes: number): number | null {
    const grown = bytes + TYPICAL_TURN_TOKENS * BYTES_PER_OUTPUT_TOKEN + MIN_TOOL_BYTES;
    const typical = [{ bytes, cap: MIN_WORKING_CAP, output: TYPICAL_TURN_TOKENS }, ...this.finalRequests(grown)];
    if (!this.fitsContext(grown) || !this.budget.affords(typical)) return null;
    return this.capBeforeAnswer(bytes);
  }

  /** The output cap for a request that leaves enough for an answer even if it uses all of it. Null if there is none. */
  capBeforeAnswer(bytes: number): number | null {
    const cap = largest(this.state.cap, (cap) =>
      this.budget.affords([
        { bytes, cap, output: cap },
        { bytes: bytes + cap * BYTES_PER_OUTPUT_TOKEN + NOTE_BYTES, cap: MIN_WORKING_CAP, output: 0 },
      ]),
    );
    return cap >= MIN_WORKING_CAP ? cap : null;
  }

  /** The bytes that one turn's tool results may add: half of what is free, so that later turns get some too. */
  toolRoom(bytes: number): number {
    const fits = (extra: number) =>
      this.fitsContext(bytes + extra) && this.budget.affords(this.finalRequests(bytes + extra));
    const free = largest(2 * MAX_TOOL_BYTES, fits);
    return Math.max(MIN_TOOL_BYTES, Math.floor(free / 2));
  }

  /** The largest output cap that can be booked now. */
  finalCap(bytes: number): number {
    return largest(this.state.cap, (cap) => this.budget.affords([{ bytes, cap, output: 0 }]));
  }

  /** The requests that end the work: the answer, and perhaps its repair. */
  private finalRequests(bytes: number) {
    const answer = { bytes: bytes + NOTE_BYTES, cap: this.answerCap, output: TYPICAL_ANSWER_TOKENS };
    const repair = { ...answer, bytes: answer.bytes + TYPICAL_ANSWER_TOKENS * BYTES_PER_OUTPUT_TOKEN + NOTE_BYTES };
    return this.reservesRepair ? [answer, repair] : [answer];
  }

  private fitsContext(bytes: number): boolean {
    const tokens = this.state.measured.tokens + tokensIn(bytes - this.state.measured.bytes);
    return tokens + 2 * this.answerCap <= this.contextWindow;
  }
}

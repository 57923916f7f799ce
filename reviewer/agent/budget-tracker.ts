import { type Allowance, BUDGET_HEADERS } from "../../domain/spend/budget.ts";
import { bookingFor } from "../../domain/spend/charge.ts";
import type { Settings } from "./settings.ts";

interface Request {
  bytes: number;
  cap: number;
}

export interface TokenUse {
  /** Includes `cacheRead`. */
  input: number;
  cacheRead: number;
  output: number;
}

interface Cost {
  tokens: number;
  usd: number;
}

export const tokensIn = (bytes: number) => Math.ceil(bytes / 3);

/** The agent's copy of the proxy's meter, so that it never asks for what the proxy would refuse. */
export class BudgetTracker {
  requests: number;
  reportsUsage = true;
  private left: Cost;
  private booked: Cost = { tokens: 0, usd: 0 };

  constructor(
    allowance: Allowance,
    private readonly rates: Settings["rates"],
  ) {
    this.requests = allowance.requests;
    this.left = { tokens: allowance.tokens, usd: allowance.usd ?? Infinity };
  }

  /** Whether each request can be booked in turn, when each is charged its input and `output` tokens. */
  affords(requests: (Request & { output: number })[]): boolean {
    let { tokens, usd } = this.left;
    for (const request of requests) {
      const booking = this.bookingFor(request);
      if (booking.tokens > tokens || booking.usd > usd) return false;
      const use = { input: tokensIn(request.bytes), cacheRead: 0, output: request.output };
      const charge = this.reportsUsage ? this.chargeFor(use) : this.unreportedCharge(request);
      tokens -= charge.tokens;
      usd -= charge.usd;
    }
    return requests.length <= this.requests;
  }

  book(request: Request): void {
    this.requests -= 1;
    this.booked = this.bookingFor(request);
    this.left = { tokens: this.left.tokens - this.booked.tokens, usd: this.left.usd - this.booked.usd };
  }

  /** Replaces the estimates with the proxy's figures, which count the open booking as spent. */
  correct(headers: Headers): void {
    const figure = (name: string, estimate: number) => {
      const value = Number.parseFloat(headers.get(name) ?? "");
      return Number.isFinite(value) ? value : estimate;
    };
    const { requestsLeft, tokensLeft, usdLeft, tokensBooked, usdBooked } = BUDGET_HEADERS;
    this.requests = figure(requestsLeft, this.requests);
    this.left = { tokens: figure(tokensLeft, this.left.tokens), usd: figure(usdLeft, this.left.usd) };
    this.booked = { tokens: figure(tokensBooked, this.booked.tokens), usd: figure(usdBooked, this.booked.usd) };
  }

  /** Swaps the open booking for what was used. A booking that is never settled stays charged. */
  settle(use: TokenUse): void {
    const charge = this.chargeFor(use);
    this.left.tokens += this.booked.tokens - charge.tokens;
    this.left.usd += this.booked.usd - charge.usd;
  }

  /** An answer with no usage costs more than its booking, and the same server's next ones will too. */
  settleUnreported(request: Request): void {
    this.reportsUsage = false;
    this.left.tokens += this.booked.tokens - this.unreportedCharge(request).tokens;
  }

  private unreportedCharge(request: Request): Cost {
    return { tokens: request.bytes + request.cap, usd: this.bookingFor(request).usd };
  }

  private bookingFor({ bytes, cap }: Request): Cost {
    const [input, output] = [this.rates.input * 1e6, this.rates.output * 1e6];
    const price = { base: { input, output, cacheRead: input, cacheWrite: input }, tiers: [] };
    const { tokens, usd } = bookingFor({ bytes, rewrittenBytes: bytes, cap, images: 0, predefinedTools: 0 }, price);
    return { tokens, usd: usd ?? 0 };
  }

  /** The price of a cache read is not known here, so the dollars are an upper bound until the next headers. */
  private chargeFor({ input, cacheRead, output }: TokenUse): Cost {
    return {
      tokens: input - cacheRead + Math.ceil(cacheRead / 10) + output,
      usd: input * this.rates.input + output * this.rates.output,
    };
  }
}

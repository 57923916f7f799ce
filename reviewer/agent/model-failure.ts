import { APICallError } from "ai";
import { messageOf } from "../../domain/errors.ts";
import { isObject } from "../../domain/spend/json.ts";

const BACKOFF_SECONDS = [0.5, 1, 2, 4];
const MAX_RATE_LIMIT_WAIT = 60;
const MAX_OUTAGE_WAIT = 3;

const TOO_LONG =
  /context[ _](length|window|size|limit)|(prompt|input) is too long|request[ _]too[ _]large|maximum (context|number of tokens)/i;
const NO_CREDIT = /insufficient[ _](quota|credits|funds|balance)|credit balance|exceeded your current quota|billing_/i;
const WRONG_CAP_FIELD = /max_tokens.*max_completion_tokens/s;

export type FailureKind = "passing" | "too-long" | "wrong-cap-field" | "lasting";

/** A model request that gave no answer. */
export class ModelFailure extends Error {
  readonly kind: FailureKind;
  /** The HTTP error status. Null when the connection or the stream broke. */
  readonly status: number | null;
  private readonly headers: Record<string, string>;

  constructor(cause: unknown, providerName: string) {
    const call = APICallError.isInstance(cause) ? cause : null;
    const status = call?.statusCode !== undefined && call.statusCode >= 300 ? call.statusCode : null;
    const detail = isObject(cause) && !("message" in cause) ? JSON.stringify(cause) : messageOf(cause);
    super(
      status ? `${providerName} answered ${status}: ${detail}` : `The answer from ${providerName} broke off: ${detail}`,
    );
    this.status = status;
    this.headers = call?.responseHeaders ?? {};
    this.kind = this.classify(`${detail} ${call?.responseBody ?? JSON.stringify(cause)}`);
  }

  /** True when the proxy is sure to have charged nothing. A 502 or 504 can come after the request was sent. */
  get wasFree(): boolean {
    return this.status !== null && this.status !== 502 && this.status !== 504;
  }

  /** The seconds to wait before another try, or null when there is to be none. */
  waitAfter(earlierRetries: number): number | null {
    const backoff = BACKOFF_SECONDS[earlierRetries];
    if (this.kind !== "passing" || backoff === undefined) return null;
    const asked = this.retryAfter();
    if (asked === null) return backoff * (1 - Math.random() / 4);
    if (this.status !== 429) return Math.min(asked, MAX_OUTAGE_WAIT);
    return asked <= MAX_RATE_LIMIT_WAIT ? asked : null;
  }

  private classify(text: string): FailureKind {
    const { status } = this;
    if (status === 401 || status === 403 || NO_CREDIT.test(text)) return "lasting";
    if (status === 413 || TOO_LONG.test(text)) return "too-long";
    if (status === 400 && WRONG_CAP_FIELD.test(text)) return "wrong-cap-field";
    if (this.headers["x-should-retry"] === "false") return "lasting";
    return status === null || status === 408 || status === 429 || status >= 500 ? "passing" : "lasting";
  }

  private retryAfter(): number | null {
    const { "retry-after-ms": milliseconds = "", "retry-after": after = "" } = this.headers;
    const readings = [
      Number.parseFloat(milliseconds) / 1000,
      Number.parseFloat(after),
      (Date.parse(after) - Date.now()) / 1000,
    ];
    const seconds = readings.find(Number.isFinite);
    return seconds === undefined ? null : Math.max(0, seconds);
  }
}

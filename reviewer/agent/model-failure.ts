import { APICallError, TypeValidationError } from "ai";
import { messageOf } from "../../domain/errors.ts";
import { parseObject } from "../../domain/json.ts";
import { errorIn, providerErrorText } from "../../domain/spend/answer.ts";
import { type FailureKind, failureKind, retryAfterSeconds } from "../../domain/upstream/failure-kind.ts";

const FAULT_BACKOFF_SECONDS = [0.5, 1, 2, 4];
/** Long enough for a limit by the minute to clear. */
const BUSY_BACKOFF_SECONDS = [1, 2, 4, 8, 16, 32, 60];
const MAX_WAIT_SECONDS = 300;

/** Stands for the SDK's account of it, which runs to pages. */
const MALFORMED_STREAM = "its stream is not in the API's form";

/** The model, or a filter in front of it, declined to answer. Asking again would not earn a verdict. */
export class ModelRefusal extends Error {
  constructor(providerName: string, reason: string, explanation: string) {
    const said = explanation.trim() ? ` It said: ${explanation.trim().slice(0, 160)}` : "";
    super(`${providerName} refused to answer (${reason}). Choose another model, or have a person review this.${said}`);
  }
}

/** A model request that gave no answer. */
export class ModelFailure extends Error {
  readonly kind: FailureKind;
  /** The HTTP error status. Null when the connection broke, or the error came inside a 200. */
  readonly status: number | null;
  /** The error's words, unwrapped. */
  readonly detail: string;
  /** The words and the whole body, which has the codes. */
  readonly text: string;
  private readonly headers: Record<string, string>;

  /** `isUnbilled` is for an error inside a 200. */
  constructor(
    cause: unknown,
    providerName: string,
    private readonly isUnbilled = false,
  ) {
    const call = APICallError.isInstance(cause) ? cause : null;
    const status = call?.statusCode !== undefined && call.statusCode >= 300 ? call.statusCode : null;
    const body = call?.responseBody ?? "";
    const detail = TypeValidationError.isInstance(cause)
      ? MALFORMED_STREAM
      : providerErrorText(body) || messageOf(cause) || body;
    super(
      status ? `${providerName} answered ${status}: ${detail}` : `The answer from ${providerName} broke off: ${detail}`,
    );
    this.status = status;
    this.detail = detail;
    this.text = `${detail} ${call ? messageOf(call) : ""} ${body}`;
    this.headers = call?.responseHeaders ?? {};
    const ownStatus = status ?? errorIn(parseObject(body) ?? {})?.status ?? null;
    const answer = { status: ownStatus, text: this.text, headers: this.headers };
    this.kind = detail === MALFORMED_STREAM ? "permanent" : failureKind(answer);
  }

  /** True when the proxy is sure to have charged nothing. A 502 or 504 can come after the request was sent. */
  get wasFree(): boolean {
    return this.status === null ? this.isUnbilled : this.status !== 502 && this.status !== 504;
  }

  /** The seconds to wait before another try, or null when there is to be none. */
  waitAfter(earlierRetries: number): number | null {
    if (this.kind !== "busy" && this.kind !== "transient") return null;
    const backoff = (this.kind === "busy" ? BUSY_BACKOFF_SECONDS : FAULT_BACKOFF_SECONDS)[earlierRetries];
    if (backoff === undefined) return null;
    const asked = retryAfterSeconds({ text: this.text, headers: this.headers });
    if (asked === null) return backoff * (1 - Math.random() / 4);
    return asked <= MAX_WAIT_SECONDS ? asked : null;
  }
}

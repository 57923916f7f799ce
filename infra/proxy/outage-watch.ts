import type { Outage } from "../../domain/outage.ts";
import { PROVIDER_NAMES, type Provider } from "../../domain/providers.ts";
import type { ProviderError } from "../../domain/spend/answer.ts";
import type { Route } from "../../domain/spend/routes.ts";
import { type FailedAnswer, failureKind, retryAfterSeconds } from "../../domain/upstream/failure-kind.ts";
import { providerCause } from "../../domain/upstream/provider-failure.ts";
import { errorBody } from "./agent-connection.ts";
import { type AnswerReplay, replayKey } from "./answer-replay.ts";
import type { Headers } from "./headers.ts";
import type { Relayed } from "./relay.ts";

interface OutageWatchOptions {
  /** Null for an agent that resumes from checkpoints of its own. */
  replay: AnswerReplay | null;
  /** The run is waiting already, so this jail only finds out whether the outage is over. */
  isRetry: boolean;
  isDown(provider: Provider): Promise<boolean>;
  /** Called once, when the provider has answered. */
  onFirstAnswer(): void;
}

type WatchedRequest =
  /** Give the agent this, and send nothing. */
  | { answer: { status: number; headers: Headers; text: string } }
  /** Call it before the agent's answer is ended. */
  | { onRelayed(sequence: number, relayed: Relayed): Promise<void> };

/** An agent that would have to run its tools again may first retry by itself for this long. */
const AGENT_RETRY_WINDOW_MS = 10_000;
/** TLS errors that mean a wrong address, which waiting will not fix. */
const MISCONFIGURED = /certificate|wrong version number/i;
const NOT_IMPLEMENTED = 501;
const PAUSED = {
  status: 503,
  headers: { "content-type": "application/json", "x-should-retry": "false" },
  text: errorBody(503, "The provider is down, so the run will go on later."),
};

/** Follows one jail's model requests, and ends the jail when the provider is down, so that the workflow can wait. */
export class OutageWatch {
  /** The sequence numbers of the requests that count against the run, should the jail end in an outage. */
  readonly counted: number[] = [];
  private readonly stop = new AbortController();
  private readonly startedAt = Date.now();
  private lastAnswerAt: number | null = null;
  private failing: { since: number; outage: Outage } | null = null;

  constructor(private readonly options: OutageWatchOptions) {}

  /** Aborts when the jail should be ended. */
  get signal(): AbortSignal {
    return this.stop.signal;
  }

  /** Null unless the latest request failed in a way that may be temporary. */
  get outage(): Outage | null {
    if (!this.failing) return null;
    if (this.lastAnswerAt === null) return this.failing.outage;
    const workedSeconds = this.options.replay ? 0 : (this.lastAnswerAt - this.startedAt) / 1000;
    return { ...this.failing.outage, hasProgressed: true, workedSeconds };
  }

  /** Ends the jail for something other than its provider that the workflow should wait for. */
  pause(outage: Outage): void {
    this.failing = { since: Date.now(), outage };
    this.stop.abort();
  }

  begin(route: Route, body: Uint8Array): WatchedRequest {
    if (this.signal.aborted) return { answer: PAUSED };
    const { replay } = this.options;
    const key = replay ? replayKey(`${route.provider}${route.path}`, body) : "";
    const saved = replay?.take(key);
    if (saved) return { answer: { status: 200, headers: { "content-type": saved.contentType }, text: saved.text } };
    return {
      onRelayed: async (sequence, relayed) => {
        const { failure, answer } = relayed;
        if (failure) return this.noteFailure(sequence, route, failure, relayed);
        this.noteProviderUp(sequence, relayed);
        if (this.lastAnswerAt === null) this.options.onFirstAnswer();
        this.lastAnswerAt = Date.now();
        if (answer) replay?.add({ key, contentType: answer.headers["content-type"] ?? "", text: answer.text });
      },
    };
  }

  /** The provider is up, whether or not it took the request. An answer that came too late for the agent ends no outage. */
  private noteProviderUp(sequence: number, { outlivedAgent }: Relayed): void {
    this.counted.push(sequence);
    if (!this.signal.aborted && !outlivedAgent) this.failing = null;
  }

  private async noteFailure(sequence: number, route: Route, failure: ProviderError, relayed: Relayed): Promise<void> {
    const failed = failedAnswer(failure, relayed);
    // The proxy itself cuts a long answer that nobody is left to read, as at the run's time limit.
    if (relayed.outlivedAgent || !isTemporary(failed)) return this.noteProviderUp(sequence, relayed);
    const { replay, isRetry, isDown } = this.options;
    // A request that was sent and got no answer may have been billed, unless the provider is answering nothing at all.
    const isUnanswered = !relayed.answer || failure.status === 504;
    const wasCharged = relayed.outcome.end !== "unbilled" && !(isUnanswered && (await isDown(route.provider)));
    if (wasCharged) this.counted.push(sequence);

    const retryAfterMs = Math.ceil((retryAfterSeconds(failed) ?? 0) * 1000);
    const since = this.failing?.since ?? Date.now();
    const cause = providerCause({ ...failure, provider: route.provider, endpoint: route.endpoint });
    this.failing = { since, outage: { what: PROVIDER_NAMES[route.provider], cause, retryAfterMs, wasCharged } };
    const mayRetryItself = replay !== null && !(isRetry && this.lastAnswerAt === null);
    if (!mayRetryItself || Date.now() + retryAfterMs - since > AGENT_RETRY_WINDOW_MS) this.stop.abort();
  }
}

function failedAnswer({ status, message }: ProviderError, { answer }: Relayed): FailedAnswer {
  const isError = status !== null && status >= 300;
  const body = status === null ? "" : (answer?.text ?? "").trimEnd();
  // In a stream, only the last event is the error. The rest is the model's, and may say anything.
  const error = /^\s*[[{]/.test(body) ? body : body.slice(body.lastIndexOf("\ndata:") + 1);
  return { status: isError ? status : null, text: `${message} ${error}`, headers: answer?.headers ?? {} };
}

function isTemporary(failed: FailedAnswer): boolean {
  if (failed.status === NOT_IMPLEMENTED || (failed.status === null && MISCONFIGURED.test(failed.text))) return false;
  return ["busy", "transient"].includes(failureKind(failed));
}

import { createParser } from "eventsource-parser";
import { messageOf } from "../../domain/errors.ts";
import { errorIn, StreamReading } from "../../domain/spend/answer.ts";
import type { Outcome } from "../../domain/spend/charge.ts";
import { fieldsOf, parseObject } from "../../domain/spend/json.ts";
import { cleanError, withoutKey, withoutKeyParts } from "../../domain/spend/redact.ts";
import { readCounts } from "../../domain/spend/token-counts.ts";
import { type Caller, errorBody } from "./caller.ts";
import { type Headers, headersForJail } from "./headers.ts";
import type { UpstreamAnswer } from "./incoming.ts";
import type { Upstream, UpstreamRequest } from "./upstream.ts";

export interface Failure {
  /** Null when there was no connection, or no whole answer in time. */
  status: number | null;
  message: string;
}

export interface Relayed {
  outcome: Outcome;
  failure: Failure | null;
  /** Ends the agent's answer. Call it after settling, so that the agent's next request finds the booking released. */
  finish(): void;
}

const UNBILLED: Outcome = { end: "unbilled" };
const CUT: Outcome = { end: "cut", counts: null };
const MAX_MESSAGE_LENGTH = 300;

/** Carries one request to the provider and its answer to the agent, and tells how it went. */
export class Relay {
  constructor(
    private readonly upstream: Upstream,
    private readonly caller: Caller,
    private readonly budgetHeaders: () => Headers,
  ) {}

  async run(request: UpstreamRequest): Promise<Relayed> {
    let ifBroken = UNBILLED;
    try {
      const answer = await this.upstream.send(request, () => {
        ifBroken = CUT;
      });
      if (answer.status >= 300) return await this.relayError(answer);
      const headers = this.headersOf(answer);
      const isStream = /^text\/event-stream/i.test(headers["content-type"] ?? "");
      return await (isStream ? this.relayStream(answer, headers) : this.relayWhole(answer, headers));
    } catch (error) {
      const failure = this.failure(null, describe(error));
      const message = `The provider did not answer: ${failure.message}`;
      return { outcome: ifBroken, failure, finish: () => this.caller.fail(502, message, this.budgetHeaders()) };
    }
  }

  private async relayError(answer: UpstreamAnswer): Promise<Relayed> {
    const { status } = answer;
    const headers = this.headersOf(answer);
    let body = cleanError(await collect(answer.text).catch(() => ""), this.upstream.key);
    // A 401 is where providers quote keys, in forms that no filter can foresee.
    if (status === 401 || status < 400) {
      body = errorBody(status, status === 401 ? "The key was rejected." : "The provider's redirect was not followed.");
      headers["content-type"] = "application/json";
    }
    const message = errorIn(parseObject(body) ?? {})?.message ?? body;
    return {
      outcome: status === 504 ? CUT : UNBILLED,
      failure: this.failure(status, message.trim() || `HTTP ${status}`),
      finish: () => this.caller.answer(status < 400 ? 502 : status, headers, body),
    };
  }

  private async relayWhole({ status, text }: UpstreamAnswer, headers: Headers): Promise<Relayed> {
    const body = await collect(text);
    const parsed = parseObject(body);
    const error = parsed && errorIn(parsed);
    const clean = error || !parsed ? cleanError : withoutKey;
    return {
      outcome: { end: "complete", counts: readCounts(fieldsOf(parsed?.usage)) },
      failure: error && this.failure(error.status ?? status, error.message),
      finish: () => this.caller.answer(status, headers, clean(body, this.upstream.key)),
    };
  }

  /** Reads on whether or not the agent does, since the usage comes last. */
  private async relayStream({ status, text }: UpstreamAnswer, headers: Headers): Promise<Relayed> {
    const { response } = this.caller;
    const reading = new StreamReading();
    const parser = createParser({ onEvent: (event) => reading.read(event.data) });
    let broken: Failure | null = null;
    response.writeHead(status, headers).flushHeaders();
    try {
      for await (const lines of wholeLines(text)) {
        parser.feed(lines);
        if (!this.caller.isGone) response.write(this.cleanLines(lines));
      }
      parser.feed("\n\n");
    } catch (error) {
      broken = this.failure(null, describe(error));
    }
    const outcome = reading.outcome(!broken);
    const unfinished = outcome.end === "cut" ? this.failure(null, "the answer ended early") : null;
    return {
      outcome,
      failure: reading.error
        ? this.failure(reading.error.status ?? status, reading.error.message)
        : (broken ?? unfinished),
      finish: () => (broken ? this.caller.cut() : response.end()),
    };
  }

  private cleanLines(lines: string): string {
    const { key } = this.upstream;
    if (!lines.includes("error")) return withoutKey(lines, key);
    const cleaned = lines.replace(/^(data: ?)([^\r\n]*)/gm, (line, field: string, data: string) => {
      const event = parseObject(data);
      return event && !errorIn(event) ? line : field + cleanError(data, key);
    });
    return withoutKey(cleaned, key);
  }

  private headersOf(answer: UpstreamAnswer): Headers {
    return { ...headersForJail(answer.headers, this.upstream.key), ...this.budgetHeaders() };
  }

  private failure(status: number | null, message: string): Failure {
    const oneLine = withoutKeyParts(message, this.upstream.key).replace(/[\s\p{Cc}]+/gu, " ");
    return { status, message: oneLine.trim().slice(0, MAX_MESSAGE_LENGTH) };
  }
}

/** A failed connection to a host with several addresses has a code but no message. */
function describe(error: unknown): string {
  return messageOf(error) || String(fieldsOf(error).code ?? "no connection");
}

async function collect(text: AsyncIterable<string>): Promise<string> {
  let whole = "";
  for await (const piece of text) whole += piece;
  return whole;
}

/** Holds back an unfinished line, so that a key split across chunks is seen whole. */
async function* wholeLines(text: AsyncIterable<string>): AsyncIterable<string> {
  let held = "";
  for await (const piece of text) {
    const end = Math.max(piece.lastIndexOf("\n"), piece.lastIndexOf("\r")) + 1;
    if (end > 0) yield held + piece.slice(0, end);
    held = end > 0 ? piece.slice(end) : held + piece;
  }
  if (held) yield held;
}

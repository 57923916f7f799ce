import { createParser } from "eventsource-parser";
import { messageOf } from "../../domain/errors.ts";
import { fieldsOf, parseObject } from "../../domain/json.ts";
import { AnswerReader, errorIn, type ProviderError, providerErrorText } from "../../domain/spend/answer.ts";
import type { RequestOutcome } from "../../domain/spend/charge.ts";
import { cleanError, withoutKey, withoutKeyParts } from "../../domain/upstream/redact.ts";
import { type AgentConnection, errorBody } from "./agent-connection.ts";
import { type Headers, headersForJail } from "./headers.ts";
import type { Upstream, UpstreamRequest } from "./upstream.ts";
import { collect, type UpstreamAnswer } from "./upstream-answer.ts";

export interface Relayed {
  outcome: RequestOutcome;
  failure: ProviderError | null;
  /** What the agent is given, if the provider answered. A stream's text is here only with `keepsStream`. */
  answer?: { headers: Headers; text: string };
  /** The model was still writing after the agent hung up, so an outage is not why it did. */
  outlivedAgent?: boolean;
  /** Ends the agent's answer. Call it after settling, so that the agent's next request finds the booking released. */
  finish(): void;
}

const UNBILLED: RequestOutcome = { end: "unbilled" };
const CUT: RequestOutcome = { end: "cut", counts: null };
const MAX_MESSAGE_LENGTH = 300;
const MAX_KEPT_STREAM = 8_000_000;
const JSON_TYPE = { "content-type": "application/json" };
const WEB_PAGE = "The answer is a web page.";

/** Carries one request to the provider and its answer to the agent, and tells how it went. */
export class Relay {
  constructor(
    private readonly upstream: Upstream,
    private readonly agent: AgentConnection,
    private readonly budgetHeaders: () => Headers,
    private readonly keepsStream = false,
  ) {}

  async run(request: UpstreamRequest): Promise<Relayed> {
    let ifBroken = UNBILLED;
    try {
      const answer = await this.upstream.send(request, () => {
        ifBroken = CUT;
      });
      if (answer.status >= 300) return await this.relayError(answer);
      return await this.relayAnswer(answer);
    } catch (error) {
      const failure = this.failure(null, describe(error));
      const message = `The provider did not answer: ${failure.message}`;
      return { outcome: ifBroken, failure, finish: () => this.agent.fail(502, message, this.budgetHeaders()) };
    }
  }

  /** Goes by the first character, since servers that ignore `stream` do not all say so in the content type. */
  private async relayAnswer(sent: UpstreamAnswer): Promise<Relayed> {
    const { first, all } = await peek(sent.text);
    if (first === "<") return this.relayError({ status: 404, headers: JSON_TYPE, text: [errorBody(404, WEB_PAGE)] });
    const answer = { status: sent.status, headers: sent.headers, text: all };
    const headers = this.headersOf(answer);
    if (first === "{") return this.relayWhole(answer, Object.assign(headers, JSON_TYPE));
    const isStream = /^text\/event-stream/i.test(headers["content-type"] ?? "") || /[de:]/.test(first);
    return isStream ? this.relayStream(answer, headers) : this.relayWhole(answer, headers);
  }

  private async relayError(answer: UpstreamAnswer): Promise<Relayed> {
    const { status } = answer;
    const headers = this.headersOf(answer);
    let body = cleanError(await collect(answer.text).catch(() => ""), this.upstream.secrets);
    // A 401 is where providers quote keys, in forms that no filter can foresee.
    if (status === 401 || status < 400) {
      body = errorBody(status, status === 401 ? "The key was rejected." : "The provider's redirect was not followed.");
      headers["content-type"] = "application/json";
    }
    const message = providerErrorText(body);
    return {
      outcome: status === 504 ? CUT : UNBILLED,
      failure: this.failure(status, message.trim() || `HTTP ${status}`),
      answer: { headers, text: body },
      finish: () => this.agent.answer(status < 400 ? 502 : status, headers, body),
    };
  }

  private async relayWhole(answer: UpstreamAnswer, headers: Headers): Promise<Relayed> {
    const body = await collect(answer.text);
    const { secrets } = this.upstream;
    const parsed = parseObject(body);
    const reading = new AnswerReader();
    reading.readWhole(parsed ?? {});
    const { error } = reading;
    const clean = error || !parsed ? cleanError(body, secrets) : withoutKey(body, secrets.key);
    return {
      outcome: reading.outcome(true),
      failure: error && this.failure(error.status ?? answer.status, error.message),
      answer: { headers, text: clean },
      finish: () => this.agent.answer(answer.status, headers, clean),
    };
  }

  /** Reads to the end even if the agent hangs up, since the usage comes last. */
  private async relayStream({ status, text }: UpstreamAnswer, headers: Headers): Promise<Relayed> {
    const { response } = this.agent;
    const reading = new AnswerReader();
    let outlivedAgent = false;
    const parser = createParser({
      onEvent: ({ event, data }) => {
        reading.readEvent(event === "error" ? asErrorEvent(data) : data);
        if (event !== "ping" && !reading.error) outlivedAgent = this.agent.isGone;
      },
    });
    let broken: ProviderError | null = null;
    let kept: string | null = this.keepsStream ? "" : null;
    response.writeHead(status, headers).flushHeaders();
    try {
      for await (const sent of wholeLines(text)) {
        // Older llama.cpp sends its errors in a field that no client reads.
        const lines = sent.replace(/^error: ?(.+)/gm, (_, error: string) => `data: ${asErrorEvent(error)}`);
        parser.feed(lines);
        const clean = this.cleanLines(lines);
        if (kept !== null) kept = kept.length < MAX_KEPT_STREAM ? kept + clean : null;
        if (!this.agent.isGone) response.write(clean);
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
      answer: { headers, text: kept ?? "" },
      outlivedAgent,
      finish: () => (broken ? this.agent.cut() : response.end()),
    };
  }

  private cleanLines(lines: string): string {
    const { secrets } = this.upstream;
    if (!lines.includes("error")) return withoutKey(lines, secrets.key);
    const cleaned = lines.replace(/^(data: ?)([^\r\n]*)/gm, (line, field: string, data: string) => {
      const event = parseObject(data);
      return event && !errorIn(event) ? line : field + cleanError(data, secrets);
    });
    return withoutKey(cleaned, secrets.key);
  }

  private headersOf(answer: UpstreamAnswer): Headers {
    return Object.assign(headersForJail(answer.headers, this.upstream.secrets), this.budgetHeaders());
  }

  private failure(status: number | null, message: string): ProviderError {
    const oneLine = withoutKeyParts(message, this.upstream.secrets).replace(/[\s\p{Cc}]+/gu, " ");
    return { status, message: oneLine.trim().slice(0, MAX_MESSAGE_LENGTH) };
  }
}

/** Puts a stream's error event in the form that `errorIn` reads. */
function asErrorEvent(data: string): string {
  const event = parseObject(data);
  return event && errorIn(event) ? data : JSON.stringify({ error: event ?? data });
}

/** A failed connection to a host with several addresses has a code but no message. */
function describe(error: unknown): string {
  return messageOf(error) || String(fieldsOf(error).code ?? "no connection");
}

/** Waits for the first character that is not white space, and leaves the whole text to be read. */
async function peek(text: UpstreamAnswer["text"]): Promise<{ first: string; all: UpstreamAnswer["text"] }> {
  if (Array.isArray(text)) return { first: text.join("").trimStart().charAt(0), all: text };
  const pieces = text[Symbol.asyncIterator]();
  let next = await pieces.next();
  while (!next.done && next.value.trim() === "") next = await pieces.next();
  return { first: next.done ? "" : next.value.trimStart().charAt(0), all: continueFrom(next, pieces) };
}

async function* continueFrom(start: IteratorResult<string>, pieces: AsyncIterator<string>) {
  for (let next = start; !next.done; next = await pieces.next()) yield next.value;
}

/** Holds back an unfinished line, so that a key split across chunks is seen whole. */
async function* wholeLines(text: UpstreamAnswer["text"]): AsyncIterable<string> {
  let held = "";
  for await (const piece of text) {
    const end = Math.max(piece.lastIndexOf("\n"), piece.lastIndexOf("\r")) + 1;
    if (end > 0) yield held + piece.slice(0, end);
    held = end > 0 ? piece.slice(end) : held + piece;
  }
  if (held) yield held;
}

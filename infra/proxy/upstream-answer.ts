import type { IncomingHttpHeaders } from "node:http";
import { pipeline, Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import type { Dispatcher } from "undici";

export interface UpstreamAnswer {
  status: number;
  headers: IncomingHttpHeaders;
  text: AsyncIterable<string> | string[];
}

export async function collect(text: UpstreamAnswer["text"]): Promise<string> {
  if (Array.isArray(text)) return text.join("");
  let whole = "";
  for await (const piece of text) whole += piece;
  return whole;
}

const MAX_ANSWER_BYTES = 64 * 1024 * 1024;
const TOO_LARGE = "the answer is larger than 64 MB";
const UTF8 = new TextDecoder();
const DECODERS = new Map<unknown, () => Transform>([
  ["gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

/** Takes one answer from undici's callbacks, since a stream each way would be a large part of a request's cost. */
export class AnswerReceiver implements Dispatcher.DispatchHandler {
  private readonly chunks: Buffer[] = [];
  private size = 0;
  private hasStarted = false;
  private end: Error | "whole" | null = null;
  private wake = () => {};
  private controller: Dispatcher.DispatchController | undefined;

  constructor(
    private readonly signal: AbortSignal,
    private readonly listener: { onSend(): void; onAnswer(answer: UpstreamAnswer): void; onError(error: Error): void },
  ) {}

  /** Undici calls this once it has a connection, just before it writes the request. */
  onRequestStart(controller: Dispatcher.DispatchController): void {
    const { signal } = this;
    this.controller = controller;
    if (signal.aborted) controller.abort(signal.reason);
    else {
      signal.addEventListener("abort", () => controller.abort(signal.reason));
      this.listener.onSend();
    }
  }

  onResponseStart(_: unknown, status: number, headers: IncomingHttpHeaders): void {
    if (status < 200) return;
    this.hasStarted = true;
    const encoding = headers["content-encoding"] ?? "identity";
    // A short answer ends in the same read as its headers, and can then be handed over whole.
    queueMicrotask(() => {
      const isWhole = this.end === "whole" && encoding === "identity";
      const text = isWhole ? [UTF8.decode(Buffer.concat(this.chunks))] : this.text(encoding);
      this.listener.onAnswer({ status, headers, text });
    });
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    this.size += chunk.length;
    if (this.size > MAX_ANSWER_BYTES) controller.abort(new Error(TOO_LARGE));
    else this.chunks.push(chunk);
    this.wake();
  }

  onResponseEnd(): void {
    this.end ??= "whole";
    this.wake();
  }

  onResponseError(_: unknown, error: Error): void {
    this.end ??= error;
    if (!this.hasStarted) this.listener.onError(error);
    this.wake();
  }

  private async *bytes(): AsyncIterable<Buffer> {
    while (this.chunks.length > 0 || !this.end) {
      if (this.chunks.length > 0) yield* this.chunks.splice(0);
      else
        await new Promise<void>((resolve) => {
          this.wake = resolve;
        });
    }
    if (this.end !== "whole") throw this.end;
  }

  /** Decompresses although no compression was asked for, since neither usage nor a key can be seen otherwise. */
  private async *text(encoding: unknown): AsyncIterable<string> {
    const decompress = DECODERS.get(encoding);
    const decoder = new TextDecoder();
    const bytes = decompress ? pipeline(Readable.from(this.bytes()), decompress(), () => {}) : this.bytes();
    let size = 0;
    try {
      for await (const chunk of bytes) {
        if (!decompress && encoding !== "identity") throw new Error("the answer is in an unknown encoding");
        size += chunk.length;
        if (size > MAX_ANSWER_BYTES) throw new Error(TOO_LARGE);
        yield decoder.decode(chunk, { stream: true });
      }
    } finally {
      if (!this.end) this.controller?.abort(new Error("the answer was not read to its end"));
    }
  }
}

import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { RequestRefusal } from "../../domain/spend/routes.ts";

const MAX_BODY_BYTES = 32 * 1024 * 1024;

const ERROR_TYPES: Record<number, string> = {
  401: "authentication_error",
  403: "permission_error",
  413: "request_too_large",
  429: "rate_limit_error",
};

/** An error in a form that the clients of all three providers read. */
export function errorBody(status: number, message: string): string {
  return JSON.stringify({ type: "error", error: { type: ERROR_TYPES[status] ?? "api_error", message } });
}

/** The jail's side of one request. */
export class AgentConnection {
  /** Resolves when the answer has been handed over or the agent has hung up. */
  readonly gone: Promise<void>;
  isGone = false;

  constructor(
    readonly request: IncomingMessage,
    readonly response: ServerResponse,
  ) {
    const { socket } = request;
    this.gone = new Promise((resolve) => {
      const leave = () => {
        this.isGone = true;
        socket.off("close", leave);
        resolve();
      };
      response.once("close", leave);
      // A pipelined response that is still queued hears nothing of its connection.
      socket.once("close", leave);
    });
  }

  /** Null if there is no body to work on, in which case the agent has been answered or is gone. */
  readBody(timeoutMs: number): Promise<Buffer | null> {
    const { request } = this;
    if ((request.headers["content-encoding"] ?? "identity") !== "identity") {
      throw new RequestRefusal("The request body must be a JSON object, sent without compression.");
    }
    // A short request that waited for its slot has arrived whole.
    if (request.complete && request.readableLength <= MAX_BODY_BYTES)
      return Promise.resolve(request.read() ?? Buffer.alloc(0));
    return new Promise((resolve) => {
      const chunks: Buffer[] = [];
      let size = 0;
      const timer = setTimeout(() => request.socket.destroy(), timeoutMs);
      const finish = (body: Buffer | null) => {
        clearTimeout(timer);
        request.removeAllListeners("data").off("end", end).resume();
        chunks.length = 0;
        resolve(body);
      };
      const end = () => finish(Buffer.concat(chunks));
      const tooLarge = () => {
        this.refuse(413, "The request body is larger than 32 MB.");
        finish(null);
      };
      request.once("end", end).on("data", (chunk: Buffer) => {
        size += chunk.length;
        if (size > MAX_BODY_BYTES) tooLarge();
        else chunks.push(chunk);
      });
      void this.gone.then(() => finish(null));
      if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) tooLarge();
    });
  }

  /** Answers with an error that no retry will cure. */
  refuse(status: number, message: string): void {
    this.fail(status, message, { "x-should-retry": "false" });
  }

  fail(status: number, message: string, headers: OutgoingHttpHeaders = {}): void {
    if (this.response.headersSent) this.cut();
    else this.answer(status, { ...headers, "content-type": "application/json" }, errorBody(status, message));
  }

  answer(status: number, headers: OutgoingHttpHeaders, body: string): void {
    this.response.writeHead(status, { "content-length": Buffer.byteLength(body), ...headers }).end(body);
  }

  /** Breaks off an answer after what has been written, so that the agent cannot take it for a whole one. */
  cut(): void {
    this.response.write("", () => this.response.destroy());
  }
}

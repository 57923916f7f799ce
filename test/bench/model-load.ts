import { Pool } from "undici";
import { DEFAULT_MODELS } from "../../domain/models.ts";
import { fileOf } from "./instant-review.ts";

export const MODEL = DEFAULT_MODELS.openai;
const BYTES = 4096;
const CONNECTIONS = 16;

function bodyOf(stream: boolean): Buffer {
  const text = (padding: number) => {
    const messages = [
      { role: "system", content: "Review the change.".padEnd(padding) },
      { role: "user", content: fileOf(1) + fileOf(2) },
    ];
    return JSON.stringify({ model: MODEL, max_completion_tokens: 1000, stream, messages });
  };
  return Buffer.from(text(BYTES + 100 - text(100).length));
}

const [WHOLE, STREAMED] = [bodyOf(false), bodyOf(true)];

/** Sends one Chat Completion of 4 KB again and again. Any answer but the upstream's own is an error. */
export class ModelLoad {
  answered = 0;
  private readonly pool: Pool;

  constructor(
    origin: string,
    private readonly prefix = "",
    private readonly headers = {},
  ) {
    this.pool = new Pool(origin, { connections: CONNECTIONS });
  }

  async requestsPerSecond(ms: number): Promise<number> {
    const [start, before] = [performance.now(), this.answered];
    const connection = async () => {
      while (performance.now() < start + ms) await this.send(WHOLE, "application/json");
    };
    await Promise.all(Array.from({ length: CONNECTIONS }, connection));
    return ((this.answered - before) * 1000) / (performance.now() - start);
  }

  msToFirstByte(): Promise<number> {
    return this.send(STREAMED, "text/event-stream");
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }

  /** Resolves, once the answer is whole, with the time that its first byte took. */
  private send(body: Buffer, accept: string): Promise<number> {
    const headers = { ...this.headers, accept, authorization: "Bearer made-up", "content-type": "application/json" };
    const start = performance.now();
    let [text, firstByteAt] = ["", 0];
    return new Promise((resolve, reject) => {
      this.pool.dispatch(
        { method: "POST", path: `${this.prefix}/v1/chat/completions`, headers, body },
        {
          onRequestStart() {},
          onResponseData(_, chunk) {
            firstByteAt ||= performance.now();
            text += chunk;
          },
          onResponseEnd: () => {
            if (!text.includes("Reviewed.")) return reject(new Error(`A request was answered with: ${text}`));
            this.answered++;
            resolve(firstByteAt - start);
          },
          onResponseError: (_, error) => reject(error),
        },
      );
    });
  }
}

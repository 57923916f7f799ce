import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, request as send } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { LOOPBACK } from "../../infra/stack/ports.ts";

export interface Answer {
  status: number;
  headers?: IncomingHttpHeaders;
  body?: Buffer;
  /** What was done to it, for the log. */
  fault?: string;
}

/** `forward` may be called any number of times. */
type Meddler = (request: IncomingMessage, forward: () => Promise<Answer>) => Promise<Answer>;

/** Stands in front of one of the test's own servers, lets `meddle` decide each request's fate, and logs it. */
export async function startRelay(port: number, log: string, meddle: Meddler) {
  async function forward({ method, url: path, headers }: IncomingMessage, body: Buffer): Promise<Answer> {
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      send({ host: LOOPBACK, port, method, path, headers, agent: false }, resolve).on("error", reject).end(body),
    );
    const { connection: _, ...kept } = response.headers;
    return { status: response.statusCode, headers: kept, body: await buffer(response) };
  }

  async function answer(request: IncomingMessage): Promise<Answer> {
    const body = await buffer(request);
    const unreachable = ({ message }) => ({ status: 502, fault: message });
    const answered = await meddle(request, () => forward(request, body).catch(unreachable));
    const { status, fault = "" } = answered;
    appendFileSync(log, `${new Date().toISOString()} ${request.method} ${request.url} ${status} ${fault}\n`);
    return answered;
  }

  const server = createServer((request, response) =>
    answer(request).then(
      ({ status, headers, body }) => response.writeHead(status, headers).end(body),
      () => response.destroy(),
    ),
  );
  // On a loaded machine, closing idle connections would race with their reuse.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, LOOPBACK), "listening");
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    close: async () => server.close().closeAllConnections(),
  };
}

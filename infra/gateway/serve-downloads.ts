import type { IncomingHttpHeaders, IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { TLSSocket } from "node:tls";
import { PUBLIC_REGISTRIES, type Registry } from "../../domain/environment/registries.ts";
import { routesFor } from "../../domain/environment/registry-routes.ts";
import { messageOf } from "../../domain/errors.ts";
import type { Downloader } from "./downloader.ts";
import { MirrorFiles } from "./mirror-files.ts";
import { notListed, originOf, Refusal, type RefusalLog } from "./refusals.ts";

/** Only these pass, so no credential or cookie does, in either direction. */
const REQUEST_HEADERS = [
  "accept",
  "accept-encoding",
  "user-agent",
  "if-none-match",
  "if-modified-since",
  "range",
  "if-range",
];
const RESPONSE_HEADERS = [
  ...["content-type", "content-length", "content-encoding", "content-range", "accept-ranges"],
  ...["etag", "last-modified", "cache-control", "vary", "x-checksum-sha1", "x-checksum-md5"],
];

export interface GatewayLimits {
  /** All that one set-up may download. */
  bytes: number;
  requests: number;
  /** A connection can hold many, by pipelining. */
  requestsAtOnce: number;
}

function pick(headers: IncomingHttpHeaders, names: string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (headers[name] ? [[name, String(headers[name])]] : [])));
}

/** A request to a proxy holds the whole address. One in a tunnel, or to a loopback mirror's port, holds the path. */
function addressOf({ url = "", headers, socket }: IncomingMessage): URL {
  const scheme = socket instanceof TLSSocket ? "https" : "http";
  const address = url.startsWith("/") ? `${scheme}://${headers.host ?? ""}${url}` : url;
  if (URL.canParse(address)) return new URL(address);
  throw new Refusal("A request had no valid address.", "Check the addresses in the set-up's command and lock files.");
}

function downloadMethodOf({ method, headers }: IncomingMessage, url: URL): "GET" | "HEAD" {
  const hasBody = headers["transfer-encoding"] !== undefined || Number(headers["content-length"] ?? 0) !== 0;
  if ((method === "GET" || method === "HEAD") && !hasBody && headers.upgrade === undefined) return method;
  throw new Refusal(
    `${method} to ${originOf(url)} is not a plain download.`,
    "A set-up can only download files: it cannot publish, audit or clone with git. Take that step out of it.",
  );
}

/** Answers a jail's requests with downloads from the listed registries, and with 403 otherwise. */
export function serveDownloads(
  list: Registry[],
  downloader: Downloader,
  limits: GatewayLimits,
  refusals: RefusalLog,
): RequestListener {
  const mirrorFiles = new MirrorFiles(list, downloader, count);
  const used = { bytes: 0, requests: 0, requestsAtOnce: 0 };

  function checkLimits(): void {
    const fix = "Install less in the set-up.";
    if (used.bytes > limits.bytes) throw new Refusal(`The set-up downloaded more than ${limits.bytes} bytes.`, fix);
    if (used.requests > limits.requests)
      throw new Refusal(`The set-up made more than ${limits.requests} requests.`, fix);
  }

  function count(piece: Buffer): Buffer {
    used.bytes += piece.length;
    checkLimits();
    return piece;
  }

  async function* counted(body: AsyncIterable<Buffer>) {
    for await (const piece of body) yield count(piece);
  }

  async function serve(request: IncomingMessage, response: ServerResponse, signal: AbortSignal): Promise<unknown> {
    checkLimits();
    const url = addressOf(request);
    const method = downloadMethodOf(request, url);
    if (url.href === `${PUBLIC_REGISTRIES.cargo.url}config.json` && mirrorFiles.hasMirror("cargo")) {
      return response.writeHead(200, { "content-type": "application/json" }).end(MirrorFiles.CARGO_CONFIG);
    }
    const download = { method, headers: pick(request.headers, REQUEST_HEADERS), signal };
    const [route, ...others] = routesFor(url, list);
    const answer =
      (await mirrorFiles.findCopy(url, download)) ?? (route && (await downloader.first([route, ...others], download)));
    if (!answer) throw notListed(url);
    const isIndexPage = answer.statusCode === 200 && answer.url.pathname.endsWith("/");
    if (isIndexPage && answer.url.origin + answer.url.pathname !== url.origin + url.pathname) {
      // A Python index's links are relative, so the client must know where the page really is.
      await answer.body.dump();
      return response.writeHead(302, { location: answer.url.href }).end();
    }
    if (answer.statusCode >= 400 && answer.wasAuthorized) {
      // A page of errors may quote the request, with its credential.
      await answer.body.dump();
      return response.writeHead(answer.statusCode).end();
    }
    response.writeHead(answer.statusCode, pick(answer.headers, RESPONSE_HEADERS));
    return pipeline(answer.body, counted, response);
  }

  return async (request, response) => {
    if (used.requestsAtOnce >= limits.requestsAtOnce) return void request.socket.destroy();
    used.requests++;
    used.requestsAtOnce++;
    const gone = new AbortController();
    const abort = () => gone.abort();
    // A response that waits behind another is not told of the connection's end.
    request.socket.setMaxListeners(0).once("close", abort);
    try {
      await serve(request, response, gone.signal);
    } catch (error) {
      if (error instanceof Refusal) refusals.add(error);
      if (response.headersSent) return void response.destroy();
      const text = error instanceof Refusal ? `${error.message} ${error.fix}` : messageOf(error);
      const status = error instanceof Refusal ? error.status : 502;
      response.writeHead(status, { "content-type": "text/plain", connection: "close" }).end(`${text}\n`);
    } finally {
      used.requestsAtOnce--;
      request.socket.off("close", abort);
      abort();
    }
  };
}

import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import type { Provider } from "../../domain/providers.ts";
import type { Headers } from "./headers.ts";
import { Incoming, type UpstreamAnswer } from "./incoming.ts";
import type { ProxyTimeouts } from "./timeouts.ts";

export interface UpstreamAddress {
  /** With or without the final `/v1`. */
  url: string;
  /** Null for a local server that needs none. */
  key: string | null;
}

export interface UpstreamRequest {
  path: string;
  headers: Headers;
  body: Uint8Array | null;
  signal: AbortSignal;
}

const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1\]|\[::ffff:7f\w\w:\w+\])$/;

/** The connections to one provider. Redirects are not followed. */
export class Upstream {
  readonly key: string | null;
  private readonly origin: string;
  private readonly basePath: string;
  private readonly credentials: Headers = {};
  private readonly dispatcher: Dispatcher;

  constructor(provider: Provider, { url, key }: UpstreamAddress, timeouts: ProxyTimeouts) {
    const { origin, pathname, hostname } = new URL(url);
    this.key = key;
    this.origin = origin;
    this.basePath = pathname.replace(/\/+$/, "").replace(/\/v1$/, "");
    if (key) this.credentials = provider === "anthropic" ? { "x-api-key": key } : { authorization: `Bearer ${key}` };
    const options = {
      connectTimeout: timeouts.connectMs,
      headersTimeout: timeouts.headersMs,
      bodyTimeout: timeouts.silenceMs,
    };
    this.dispatcher = LOOPBACK.test(hostname) ? new Agent(options) : new EnvHttpProxyAgent(options);
  }

  /** Calls `onSend` once there is a connection and the body starts to leave: from then on the provider may bill. */
  send({ path, headers, body, signal }: UpstreamRequest, onSend: () => void): Promise<UpstreamAnswer> {
    const request = {
      origin: this.origin,
      path: this.basePath + path,
      method: body ? "POST" : "GET",
      headers: {
        ...headers,
        ...this.credentials,
        "accept-encoding": "identity",
        ...(body && { "content-type": "application/json" }),
      },
      body,
    };
    return new Promise((onAnswer, onError) => {
      this.dispatcher.dispatch(request, new Incoming(signal, { onSend, onAnswer, onError }));
    });
  }

  close(): Promise<void> {
    return this.dispatcher.destroy(new Error("still unanswered when the run ended"));
  }
}

import { setTimeout as sleep } from "node:timers/promises";
import { Agent, type Dispatcher, ProxyAgent, request } from "undici";
import type { Registry } from "../../domain/environment/registries.ts";
import { listedRoute, type Route } from "../../domain/environment/registry-routes.ts";
import { messageOf } from "../../domain/errors.ts";
import { proxyFor } from "../config/outbound-proxy.ts";
import { notListed, Refusal } from "./refusals.ts";

const MAX_REDIRECTS = 5;
const CONNECTIONS_PER_SERVER = 32;
const RETRY_AFTER_MS = [100, 1000];
const PASSING_FAULTS = /^(ECONNRESET|EPIPE|EAI_AGAIN|ETIMEDOUT|UND_ERR_SOCKET)$/;
/** The tool is left to retry these, since it would give up while the gateway waited again. */
const TIMEOUTS = /^(ETIMEDOUT|UND_ERR_\w+_TIMEOUT)$/;
const UNTRUSTED_CERTIFICATE = /self.signed|local issuer|verify the first certificate/i;

export interface Download {
  method: "GET" | "HEAD";
  headers: Record<string, string>;
  signal?: AbortSignal;
}

export interface Answer extends Dispatcher.ResponseData {
  /** Where it came from, after redirects. */
  url: URL;
  wasAuthorized: boolean;
}

export const isMissing = ({ statusCode }: Answer) => statusCode === 404 || statusCode === 410;

/** Requests listed addresses for one gateway, directly or through the operator's proxy. */
export class Downloader {
  readonly #list: Registry[];
  readonly #env: NodeJS.ProcessEnv;
  /** By the proxy's address, and "" for none. */
  readonly #agents = new Map<string, Dispatcher>();

  constructor(list: Registry[], env: NodeJS.ProcessEnv) {
    this.#list = list;
    this.#env = env;
  }

  /** The answer of the first route that has the file, or else the last one's. */
  async first([route, ...others]: [Route, ...Route[]], download: Download): Promise<Answer> {
    const answer = await this.#follow(route, download, MAX_REDIRECTS);
    const [next, ...rest] = others;
    if (!next || !isMissing(answer)) return answer;
    await answer.body.dump();
    return this.first([next, ...rest], download);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#agents.values()].map((agent) => agent.destroy()));
  }

  async #follow(route: Route, download: Download, redirectsLeft: number): Promise<Answer> {
    const answer = await this.#request(route, download);
    const { statusCode, headers, url } = answer;
    if (statusCode === 401 || statusCode === 407) {
      await answer.body.dump();
      const fix = `Whoever runs Assay must ${route.authorization ? "correct the" : "give a"} credential for ${url.origin}.`;
      throw new Refusal(`${url.origin} answered with ${statusCode}.`, fix);
    }
    const location = statusCode >= 300 && statusCode < 400 && headers.location;
    if (typeof location !== "string" || !URL.canParse(location, url.href)) return answer;
    await answer.body.dump();
    if (redirectsLeft === 0) throw new Refusal(`${url.origin} redirects without end.`, `Check ${url.origin}.`);
    const target = new URL(location, url);
    const next = listedRoute(target, this.#list);
    if (!next) throw notListed(target, `, to which ${url.origin} redirects,`);
    return this.#follow(next, download, redirectsLeft - 1);
  }

  async #request(route: Route, download: Download, attempt = 0): Promise<Answer> {
    const url = new URL(route.url);
    let proxy: URL | null = null;
    const headers = { ...download.headers, ...(route.authorization && { authorization: route.authorization }) };
    try {
      download.signal?.throwIfAborted();
      proxy = proxyFor(url, this.#env);
      const answer = await request(url, { ...download, headers, dispatcher: this.#agentFor(proxy) });
      return { ...answer, url, wasAuthorized: route.authorization !== undefined };
    } catch (error) {
      download.signal?.throwIfAborted();
      const { code = "" } = error as NodeJS.ErrnoException;
      const wait = PASSING_FAULTS.test(code) && RETRY_AFTER_MS[attempt];
      if (wait) return sleep(wait).then(() => this.#request(route, download, attempt + 1));
      const reason = messageOf(error) || code;
      const fix = UNTRUSTED_CERTIFICATE.test(messageOf(error))
        ? `If ${url.origin} has a private certificate authority, whoever runs Assay names it in NODE_EXTRA_CA_CERTS.`
        : `Check that Assay's machine reaches ${url.origin}${proxy ? `, through the proxy ${proxy.host}` : ""}.`;
      throw new Refusal(`A download from ${url.origin} failed (${reason}).`, fix, TIMEOUTS.test(code) ? 504 : 403);
    }
  }

  #agentFor(proxy: URL | null): Dispatcher {
    const key = proxy?.href ?? "";
    const options = { connections: CONNECTIONS_PER_SERVER };
    // Proxies commonly refuse a tunnel to any port but 443, so plain HTTP is sent to them as it is.
    const create = () => (proxy ? new ProxyAgent({ ...options, uri: key, proxyTunnel: false }) : new Agent(options));
    const agent = this.#agents.get(key) ?? create();
    this.#agents.set(key, agent);
    return agent;
  }
}

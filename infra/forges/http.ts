import { JSONParse } from "json-with-bigint";
import { ProxyAgent } from "undici";
import { messageOf } from "../../domain/errors.ts";
import { proxyFor } from "../config/outbound-proxy.ts";
import { ForgeError } from "./errors.ts";

const MAX_REDIRECTS = 3;
const UNTRUSTED_CERTIFICATE = /self.signed|local issuer|verify the first certificate/i;

const agents = new Map<string, ProxyAgent>();

function agentOf({ href }: URL): ProxyAgent {
  // Proxies commonly refuse a tunnel to any port but 443, so plain HTTP is sent to them as it is.
  const agent = agents.get(href) ?? new ProxyAgent({ uri: href, proxyTunnel: false });
  agents.set(href, agent);
  return agent;
}

/** Where an answer redirects to, if it does. */
export function redirectOf({ status, headers, url }: Response): URL | null {
  const location = status >= 300 && status < 400 && headers.get("location");
  return location && URL.canParse(location, url) ? new URL(location, url) : null;
}

/**
 * Every request to a forge. A renamed repository answers with a redirect, which is followed only within the origin,
 * so that no credential reaches another host. A redirect that is not followed is returned.
 */
export async function fetchForge(url: URL, init: RequestInit, maxRedirects = MAX_REDIRECTS): Promise<Response> {
  const response = await fetchOnce(url, init);
  const next = redirectOf(response);
  if (next?.origin !== url.origin || maxRedirects === 0) return response;
  await response.body?.cancel();
  return fetchForge(next, init, maxRedirects - 1);
}

/** Fails with a message that gives the cause, where `fetch` says only "fetch failed". */
async function fetchOnce(url: URL, init: RequestInit): Promise<Response> {
  const proxy = proxyFor(url);
  try {
    return await fetch(url, { ...init, redirect: "manual", ...(proxy && { dispatcher: agentOf(proxy) as never }) });
  } catch (error) {
    let cause = error;
    while (cause instanceof Error && cause.cause) cause = cause.cause;
    const reason = messageOf(cause);
    const route = proxy ? `, through the proxy ${proxy.host}` : "";
    const fix = UNTRUSTED_CERTIFICATE.test(reason) ? "; for a private CA, set NODE_EXTRA_CA_CERTS" : "";
    throw new Error(reason + route + fix);
  }
}

/**
 * A delivery's payload, for `eventsOf`. Whole numbers past 2^53 become strings.
 * `JSON.parse` would round such ids, and their events would be dropped.
 */
export function parsePayload(body: Buffer): unknown {
  return JSONParse(body.toString(), (_, value) => (typeof value === "bigint" ? String(value) : value));
}

/** `fetchForge`, with the body read. A network failure is a `ForgeError` that names `server`. */
export async function fetchText(server: string, url: URL, init: RequestInit, maxRedirects?: number) {
  try {
    const response = await fetchForge(url, init, maxRedirects);
    return { response, text: await response.text() };
  } catch (error) {
    throw new ForgeError(
      "unavailable",
      `Cannot reach ${server} (${messageOf(error)}). Check the address and the server.`,
    );
  }
}

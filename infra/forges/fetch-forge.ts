import { ProxyAgent } from "undici";
import { messageOf } from "../../domain/errors.ts";
import { proxyFor } from "../config/outbound-proxy.ts";

const UNTRUSTED_CERTIFICATE = /self.signed|local issuer|verify the first certificate/i;

const agents = new Map<string, ProxyAgent>();

function agentOf({ href }: URL): ProxyAgent {
  // Proxies commonly refuse a tunnel to any port but 443, so plain HTTP is sent to them as it is.
  const agent = agents.get(href) ?? new ProxyAgent({ uri: href, proxyTunnel: false });
  agents.set(href, agent);
  return agent;
}

/** Every request to a forge. It follows no redirect, and fails with a message that gives the cause. */
export async function fetchForge(url: URL, init: RequestInit): Promise<Response> {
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

import type { Provider } from "../providers.ts";

/** A provider's address and credentials. */
export interface UpstreamAddress {
  /** A base address. Its query may hold a secret, so it belongs in no message. */
  url: string;
  /** Null for a local server that needs none. */
  key: string | null;
  /** For an Anthropic key that serves several workspaces. */
  workspace?: string | null;
}

export const WORKSPACE_VARIABLE = "ANTHROPIC_WORKSPACE_ID";
/** The form of a key or a workspace's ID, which are sent in headers. */
export const CREDENTIAL = /^[!-~]+$/;

const ENDPOINT = /\/(chat\/completions|responses|messages)$/;
/** A version, as in `/api/paas/v4` and `/v1beta/openai`, or an Azure deployment. */
const API_ROOT = /\/(v\d\w*(\/openai)?|deployments\/[^/]+)$/;
const AZURE_ROOT = /\/openai\/(v1|deployments)\b/;

/**
 * The paths that an endpoint such as `/chat/completions` may follow, the likelier first. A path alone does not always
 * tell an API's root (`/inference`) from a gateway's prefix (`/openai`), to which `/v1` must be added.
 */
export function basePaths(provider: Provider, url: URL): [string] | [string, string] {
  const path = url.pathname.replace(/\/+$/, "");
  if (ENDPOINT.test(path)) return [path.replace(ENDPOINT, "")];
  if (path === "" || path.endsWith("/v1")) return [path || "/v1"];
  const isRoot = provider !== "anthropic" && (API_ROOT.test(path) || hasApiVersion(url));
  return isRoot ? [path, `${path}/v1`] : [`${path}/v1`, path];
}

/** Azure serves Responses beside its deployments, and takes the deployment's name from `model`. */
export function endpointPath(base: string, endpoint: string): string {
  return (endpoint.startsWith("/responses") ? base.replace(/(?<=\/openai)\/deployments\/[^/]+$/, "") : base) + endpoint;
}

/** Whether the address names one of Azure's dated API versions. */
export const hasApiVersion = (url: URL) => url.searchParams.has("api-version");

export function credentialHeaders(
  provider: Provider,
  { url, key, workspace }: UpstreamAddress,
): Record<string, string> {
  if (provider === "anthropic")
    return { ...(key && { "x-api-key": key }), ...(workspace && { "anthropic-workspace-id": workspace }) };
  if (!key) return {};
  const address = new URL(url);
  // Azure takes a key in a header of its own, and an Entra token, which is a JWT, as a bearer token.
  const isAzureKey = (hasApiVersion(address) || AZURE_ROOT.test(address.pathname)) && !key.startsWith("eyJ");
  return { authorization: `Bearer ${key}`, ...(isAzureKey && { "api-key": key }) };
}

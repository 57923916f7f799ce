import { randomUUID } from "node:crypto";
import { APP, found, type Hub, Refusal, unprocessable } from "./hub.ts";

/** The permission that each subscription needs. */
const EVENT_NEEDS = { check: "checks", issue: "issues", merge: "merge_queues", pull: "pull_requests" };

/** The pages of the manifest flow and of sign-in, with the person's consent taken as given. */
export function answerPage(hub: Hub, method: string, url: URL, fields) {
  const line = `${method} ${url.pathname}`;
  const query = Object.fromEntries(url.searchParams);
  const code = randomUUID();
  const backTo = (address: string) => {
    const target = new URL(address);
    target.searchParams.set("code", code);
    if (query.state) target.searchParams.set("state", query.state);
    return { status: 302, headers: { location: target.href } };
  };
  if (/^POST (\/organizations\/[^/]+)?\/settings\/apps\/new$/.test(line)) {
    const manifest = JSON.parse(fields.manifest);
    register(hub, manifest);
    hub.manifestCodes.add(code);
    return backTo(manifest.redirect_url);
  }
  if (line === "GET /login/oauth/authorize") {
    found(query.client_id === APP.clientId);
    if (hub.callbackUrls?.includes(query.redirect_uri) === false) throw new Refusal(400, "redirect_uri_mismatch");
    hub.signInCodes.set(code, found(hub.browser));
    return backTo(query.redirect_uri);
  }
  found(line === "POST /login/oauth/access_token");
  return { status: 200, data: exchange(hub, fields) };
}

function register(hub: Hub, manifest): void {
  const { url, hook_attributes, default_events: events = [], default_permissions: permissions = {} } = manifest;
  if (!url || !hook_attributes?.url) throw unprocessable("url and hook_attributes.url are required");
  const unsupported = events.filter((event) => !permissions[EVENT_NEEDS[event.split("_")[0]] ?? "metadata"]);
  if (unsupported.length > 0) throw unprocessable(`Default events are not supported by permissions: ${unsupported}`);
  const webhook = { url: hook_attributes.url, secret: randomUUID() };
  Object.assign(hub, { permissions, events, webhook, callbackUrls: manifest.callback_urls ?? [] });
}

/** GitHub answers 200 to a refused exchange too. */
function exchange(hub: Hub, { client_id, client_secret, code }) {
  if (client_id !== APP.clientId || client_secret !== APP.clientSecret)
    return { error: "incorrect_client_credentials" };
  const person = hub.signInCodes.get(code);
  if (!hub.signInCodes.delete(code)) return { error: "bad_verification_code" };
  const token = `ghu_${randomUUID()}`;
  hub.userTokens.set(token, person);
  return { access_token: token, token_type: "bearer", scope: "" };
}

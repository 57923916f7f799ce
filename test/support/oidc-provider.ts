import { generateKeyPairSync } from "node:crypto";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import { listen } from "../../api/http/listener.ts";

const CLIENT = { client_id: "assay", client_secret: "made-up client+secret" };

const FORM = `<!doctype html><title>Provider</title><form method="post">
  <label>Subject <input name="subject"></label> <button>Continue</button> <button name="refuse">Refuse</button></form>`;

/**
 * The real `oidc-provider` on loopback, with a sign-in page of its own, since the library's loads outside fonts.
 * Its ID tokens hold only `sub`, and the other claims come from userinfo.
 */
export async function startOidcProvider() {
  const listener = await listen({ host: "127.0.0.1", port: 0 });
  const url = `http://127.0.0.1:${listener.port}`;
  /** Claims by subject. */
  const people: Record<string, object> = {};

  function register(serviceUrl: string) {
    const provider = new Provider(url, {
      clients: [{ ...CLIENT, redirect_uris: [`${serviceUrl}/login/oidc/callback`] }],
      jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
      cookies: { keys: ["made-up-cookie-key"] },
      pkce: { required: () => true },
      features: { devInteractions: { enabled: false } },
      claims: { email: ["email", "email_verified"], profile: ["name", "preferred_username"], groups: ["groups"] },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ ...people[sub], sub }) }),
      renderError: (ctx, out) => Object.assign(ctx, { body: out }),
    });
    async function interact(request, response) {
      if (request.method === "GET") return response.setHeader("content-type", "text/html").end(FORM);
      const fields = new URLSearchParams(await text(request));
      if (fields.has("refuse")) return provider.interactionFinished(request, response, { error: "access_denied" });
      const accountId = fields.get("subject");
      const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
      grant.addOIDCScope((await provider.interactionDetails(request, response)).params.scope);
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      return provider.interactionFinished(request, response, result);
    }
    const serve = provider.callback();
    listener.serve((request, response) =>
      (request.url.startsWith("/interaction/") ? interact : serve)(request, response),
    );
  }

  const env = {
    ASSAY_OIDC_ISSUER: url,
    ASSAY_OIDC_CLIENT_ID: CLIENT.client_id,
    ASSAY_OIDC_CLIENT_SECRET: CLIENT.client_secret,
  };
  return { url, env, people, register, close: () => listener.close() };
}

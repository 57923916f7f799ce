import * as client from "openid-client";
import { messageOf, Problem } from "../../domain/errors.ts";
import { confirmsAddresses, type Identity, identityOf } from "../../domain/identity.ts";
import { shorten, storable } from "../../domain/markdown/characters.ts";
import type { OidcConfig } from "../config/config.ts";
import { fetchForge } from "../forges/http.ts";

/** What binds the provider's answer to the browser that started the sign-in. */
export interface SignInChecks {
  state: string;
  nonce: string;
  verifier: string;
}

/** Gitea, for one, does not decode a Basic header's values, so the secret goes in the body unless that is ruled out. */
function withSecret(secret: string): client.ClientAuth {
  return (server, ...rest) => {
    const inBody = server.token_endpoint_auth_methods_supported?.includes("client_secret_post") ?? true;
    return (inBody ? client.ClientSecretPost : client.ClientSecretBasic)(secret)(server, ...rest);
  };
}

/** The library's own message is general. The provider's code, or the error's cause, says what is wrong. */
function reasonOf(error: unknown): string {
  const { error: code, cause } = Object(error);
  return shorten(storable(typeof code === "string" ? code : messageOf(cause instanceof Error ? cause : error)), 200);
}

/** Read for each sign-in, so that nothing goes stale and a provider that is down does not keep Assay from starting. */
async function discover({ issuer, clientId, clientSecret }: OidcConfig): Promise<client.Configuration> {
  const url = new URL(issuer);
  try {
    return await client.discovery(url, clientId, undefined, withSecret(clientSecret), {
      execute: url.protocol === "http:" ? [client.allowInsecureRequests] : [],
      // It honours the operator's outbound proxy.
      [client.customFetch]: (address, init) => fetchForge(new URL(address), init as RequestInit, 0),
    });
  } catch (error) {
    const message = `Assay cannot read the settings of ${issuer} (${reasonOf(error)}). Check the provider, and that ASSAY_OIDC_ISSUER is exactly its issuer.`;
    throw new Problem(503, "provider_unavailable", message);
  }
}

const trustsEmail = (config: OidcConfig, provider: client.Configuration) =>
  config.trustsEmail ?? confirmsAddresses(provider.serverMetadata());

export async function beginSignIn(
  config: OidcConfig,
  callbackUrl: string,
): Promise<{ url: string; checks: SignInChecks }> {
  const provider = await discover(config);
  if (config.domains.length > 0 && !trustsEmail(config, provider)) {
    const message = `ASSAY_OIDC_DOMAINS lets nobody in, since ${new URL(config.issuer).host} may not confirm people's addresses. An admin must turn on email confirmation there and set ASSAY_OIDC_TRUST_EMAIL=true, or remove the limit.`;
    throw new Problem(503, "email_not_trusted", message);
  }
  const checks = {
    state: client.randomState(),
    nonce: client.randomNonce(),
    verifier: client.randomPKCECodeVerifier(),
  };
  const hasGroups = provider.serverMetadata().scopes_supported?.includes("groups");
  const url = client.buildAuthorizationUrl(provider, {
    redirect_uri: callbackUrl,
    scope: config.scopes ?? `openid email profile${hasGroups ? " groups" : ""}`,
    state: checks.state,
    nonce: checks.nonce,
    code_challenge: await client.calculatePKCECodeChallenge(checks.verifier),
    code_challenge_method: "S256",
  });
  return { url: url.href, checks };
}

/** `answer` is the callback's public address, with its query. The person's tokens are used for this and then dropped. */
export async function finishSignIn(config: OidcConfig, answer: URL, checks: SignInChecks): Promise<Identity> {
  const provider = await discover(config);
  try {
    const expected = { expectedState: checks.state, expectedNonce: checks.nonce, pkceCodeVerifier: checks.verifier };
    const tokens = await client.authorizationCodeGrant(provider, answer, expected);
    const idToken = tokens.claims();
    if (!idToken) throw new Error("no ID token");
    const hasUserinfo = provider.serverMetadata().userinfo_endpoint;
    const userinfo = hasUserinfo ? await client.fetchUserInfo(provider, tokens.access_token, idToken.sub) : {};
    const who = identityOf(idToken, userinfo, config.groupsClaim);
    return trustsEmail(config, provider) ? who : { ...who, email: null };
  } catch (error) {
    const reason = reasonOf(error);
    const isOurFault = /^(invalid|unauthorized)_client$/.test(reason) || Object(error).status === 401;
    const fix = isOurFault ? "An admin must check ASSAY_OIDC_CLIENT_ID and ASSAY_OIDC_CLIENT_SECRET." : "Try again.";
    throw new Problem(401, "sign_in_refused", `${new URL(config.issuer).host} did not sign you in (${reason}). ${fix}`);
  }
}

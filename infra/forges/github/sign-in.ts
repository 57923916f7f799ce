import { z } from "zod";
import { ForgeError, isForgeError } from "../errors.ts";
import { addressesOf, Client } from "./client.ts";
import { Id } from "./shapes.ts";

export interface OAuthClient {
  clientId: string;
  clientSecret: string;
}

export interface GitHubUser {
  /** Unlike a login, it never passes to someone else. */
  id: string;
  login: string;
  name: string | null;
  /** Only ever a verified one. */
  email: string | null;
}

const Grant = z.union([z.object({ access_token: z.string() }), z.object({ error: z.string() })]);
const Profile = z.object({ id: Id, login: z.string(), name: z.string().nullable() });
const Emails = z.array(z.object({ email: z.string(), primary: z.boolean(), verified: z.boolean() }));

/** GitHub sends the browser on to `callbackUrl` with `code` and `state`. The caller checks `state`. */
export function authorizeUrl(url: string, clientId: string, callbackUrl: string, state: string): string {
  const query = new URLSearchParams({ client_id: clientId, redirect_uri: callbackUrl, state });
  return `${addressesOf(url).web}/login/oauth/authorize?${query}`;
}

/** The person's token is used for this and then dropped. */
export async function signedInUser(url: string, oauth: OAuthClient, code: string): Promise<GitHubUser> {
  const addresses = addressesOf(url);
  const exchange = { client_id: oauth.clientId, client_secret: oauth.clientSecret, code };
  const grant = await new Client(addresses).get(`POST ${addresses.web}/login/oauth/access_token`, exchange, Grant);
  if ("error" in grant) {
    throw grant.error === "incorrect_client_credentials"
      ? new ForgeError("credentials", "GitHub refused the App's client id or secret. Copy both from its settings.")
      : new ForgeError("rejected", `GitHub refused the sign-in (${grant.error}). Sign in again.`);
  }
  const client = new Client(addresses, { token: async () => grant.access_token });
  const profile = await client.get("GET /user", {}, Profile);
  const emails = await client.list("GET /user/emails", {}, Emails).catch((error) => {
    // An App may lack the permission to read addresses.
    if (isForgeError(error, "permission", "not-found")) return [];
    throw error;
  });
  const verified = emails.filter((entry) => entry.verified);
  return { ...profile, email: (verified.find((entry) => entry.primary) ?? verified[0])?.email ?? null };
}

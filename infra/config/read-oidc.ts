import { UserError } from "../../domain/errors.ts";
import { isOpenToAll } from "../../domain/identity.ts";
import type { OidcConfig } from "./config.ts";

const DOMAIN = /^[a-z\d-]+(\.[a-z\d-]+)*$/;

/** An ID token is trusted for the connection that it came over, so plain HTTP must not leave this machine. */
function issuerUrl(given: string): URL {
  const url = URL.canParse(given) ? new URL(given) : null;
  const isLocal = url?.protocol === "http:" && ["127.0.0.1", "localhost", "[::1]"].includes(url.hostname);
  const isBare = url?.href === `${url?.origin}${url?.pathname}` && !given.includes("/.well-known/");
  if (url && isBare && (url.protocol === "https:" || isLocal)) return url;
  throw new UserError(
    "ASSAY_OIDC_ISSUER must be the provider's https address, such as https://example.okta.com, without /.well-known/….",
  );
}

/** `read` gives a variable, or null if it is unset. */
export function readOidc(read: (name: string) => string | null): OidcConfig | null {
  const issuer = read("ASSAY_OIDC_ISSUER");
  const clientId = read("ASSAY_OIDC_CLIENT_ID");
  const clientSecret = read("ASSAY_OIDC_CLIENT_SECRET");
  if (!issuer && !clientId && !clientSecret) return null;
  if (!issuer || !clientId || !clientSecret)
    throw new UserError(
      "Single sign-on needs all of ASSAY_OIDC_ISSUER, ASSAY_OIDC_CLIENT_ID and ASSAY_OIDC_CLIENT_SECRET.",
    );
  const list = (name: string) => (read(name) ?? "").split(",").flatMap((item) => item.trim() || []);
  const anyDomain = read("ASSAY_OIDC_DOMAINS") === "*";
  const domains = anyDomain ? [] : list("ASSAY_OIDC_DOMAINS").map((domain) => domain.toLowerCase());
  const wrong = domains.find((domain) => !DOMAIN.test(domain));
  if (wrong) throw new UserError(`ASSAY_OIDC_DOMAINS must be domains such as example.com, and "${wrong}" is not one.`);
  const groups = list("ASSAY_OIDC_GROUPS");
  const url = issuerUrl(issuer);
  if (isOpenToAll(url) && !anyDomain && domains.length + groups.length === 0)
    throw new UserError(
      `Anyone can get an account at ${url.host}. Say who may sign in with ASSAY_OIDC_DOMAINS or ASSAY_OIDC_GROUPS, or set ASSAY_OIDC_DOMAINS=* to let the whole world in.`,
    );
  const groupsClaim = read("ASSAY_OIDC_GROUPS_CLAIM") ?? "groups";
  const trust = read("ASSAY_OIDC_TRUST_EMAIL");
  if (trust !== null && trust !== "true" && trust !== "false")
    throw new UserError("ASSAY_OIDC_TRUST_EMAIL must be true or false.");
  const trustsEmail = trust === null ? null : trust === "true";
  return {
    issuer,
    clientId,
    clientSecret,
    domains,
    groups,
    groupsClaim,
    trustsEmail,
    scopes: read("ASSAY_OIDC_SCOPES"),
  };
}

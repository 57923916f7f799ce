import { z } from "zod";
import { loginSchema } from "./access.ts";
import { prefixOf, storable } from "./markdown/characters.ts";

/** Someone whom GitHub or an OpenID Connect provider has signed in. Only `issuer` and `subject` say who they are. */
export interface Identity {
  /** Without a final slash, so that a forge's equals the `url` of its connections. */
  issuer: string;
  subject: string;
  /** Their name at the issuer, which can pass to someone else. */
  login: string;
  name: string | null;
  /** Only ever a verified one. */
  email: string | null;
  groups: string[];
}

export type Claims = Record<string, unknown>;

/** Whom single sign-on lets in. An empty list sets no limit. */
export interface SignInLimits {
  /** Lower case. */
  domains: string[];
  groups: string[];
}

const GOOGLE = "accounts.google.com";
const OPEN_TO_ALL = [GOOGLE, "appleid.apple.com", "codeberg.org", "gitea.com", "gitlab.com", "slack.com"];
/** Microsoft's tenant of personal accounts, and the addresses that stand for many tenants. */
const OPEN_TENANT = /^\/(common|consumers|organizations|9188040d-6c67-4c5b-b112-36a304b66dad)\b/i;

/** Whether this is one of the well-known providers where anyone in the world can get an account. */
export function isOpenToAll({ hostname, pathname }: URL): boolean {
  return OPEN_TO_ALL.includes(hostname) || (hostname === "login.microsoftonline.com" && OPEN_TENANT.test(pathname));
}

/** Where Gitea, Forgejo and GitLab publish their keys. */
const FORGE_KEYS = /\/(login\/oauth|oauth\/discovery)\/keys$/;

/**
 * Whether a provider's word that an address is verified is believed, unless the operator says.
 * A forge that someone hosts themselves confirms no addresses by default, and calls them verified all the same.
 */
export function confirmsAddresses({ issuer, jwks_uri = "" }: { issuer: string; jwks_uri?: string }): boolean {
  return isOpenToAll(new URL(issuer)) || !FORGE_KEYS.test(jwks_uri);
}

const isTrue = (claim: unknown) => claim === true || claim === "true";
const textOf = (claim: unknown) => (typeof claim === "string" && prefixOf(storable(claim), 255)) || null;
const emailSchema = z.email({ pattern: z.regexes.html5Email });

/** Entra sends no `email_verified`. Its optional `xms_edov` says that the owner of the domain vouches for the address. */
function verifiedEmailIn(issuer: string, claims: Claims): string | null {
  const email = emailSchema.safeParse(claims.email).data?.toLowerCase();
  if (!email || !isTrue(claims.email_verified ?? claims.xms_edov)) return null;
  // A personal Google account can be opened under a work address, and stays verified after the job has ended.
  const isBorrowed = issuer === `https://${GOOGLE}` && !claims.hd && !email.endsWith("@gmail.com");
  return isBorrowed ? null : email;
}

/** A claim may be in either place. An address counts only with the word, in the same place, that it is verified. */
export function identityOf(
  idToken: Claims & { iss: string; sub: string },
  userinfo: Claims,
  groupsClaim: string,
): Identity {
  const issuer = idToken.iss.replace(/\/+$/, "");
  const claims = { ...idToken, ...userinfo };
  const groups = [idToken[groupsClaim], userinfo[groupsClaim]].flat().flatMap((group) => textOf(group) ?? []);
  return {
    issuer,
    subject: idToken.sub,
    login: textOf(claims.preferred_username) ?? textOf(claims.nickname) ?? textOf(claims.email) ?? "",
    name: textOf(claims.name),
    email: verifiedEmailIn(issuer, idToken) ?? verifiedEmailIn(issuer, userinfo),
    groups: [...new Set(groups)].sort(),
  };
}

/** Why the limits keep someone out, if they do. They must meet both. */
export function refusalOf({ email, groups }: Identity, limits: SignInLimits): string | null {
  if (limits.domains.length > 0) {
    if (!email) return "Your provider sent no verified email address, and Assay lets people in by its domain.";
    const domain = email.slice(email.lastIndexOf("@") + 1);
    if (!limits.domains.includes(domain)) return `Addresses at ${domain} may not sign in here.`;
  }
  if (limits.groups.length === 0 || groups.some((group) => limits.groups.includes(group))) return null;
  return "You are in none of the groups that may sign in here.";
}

export interface LoginChoice {
  login: string;
  /** Whether the issuer vouches for it, so that access, shares and admin rights given to it beforehand are theirs. */
  isVouched: boolean;
}

const SUFFIXES = { github: "[github]", oidc: "[sso]" };

export type SignInMethod = "link" | "proxy" | "github" | "oidc";

/**
 * The logins that a newcomer may get, best first and without end. A suffix keeps a name from ever being a local person's.
 * GitHub vouches for its names, as it spells them. Of what other providers send, only a verified address can be relied on.
 */
export function* loginChoices({ login, email }: Identity, method: "github" | "oidc"): Generator<LoginChoice, never> {
  if (method === "oidc" && email && loginSchema.safeParse(email).success) yield { login: email, isVouched: true };
  const name = login.replace(/^\W+|@.*|[^\w.-]/gs, "").slice(0, 64) || "person";
  for (let count = 1; ; count++) {
    const numbered = count > 1 ? `${name}.${count}` : name;
    yield { login: numbered + SUFFIXES[method], isVouched: method === "github" && name === login };
  }
}

/** Whether a sign-in through a provider can get this account, once it is bound to nobody. */
export const canBeClaimed = (login: string) => !login.endsWith(SUFFIXES.oidc);

import { ensureIdentifiedUser, refreshIdentity } from "../../app/access/identities.ts";
import type { Services } from "../../app/services.ts";
import { Problem } from "../../domain/errors.ts";
import { refusalOf } from "../../domain/identity.ts";
import type { OidcConfig } from "../../infra/config/config.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import type { SignInChecks } from "../../infra/oidc/provider.ts";

export const OIDC_PATH = "/login/oidc";

/** Loaded at the first sign-in, since most commands never need the library. */
const provider = () => import("../../infra/oidc/provider.ts");
const callbackUrlOf = ({ config }: Services) => `${config.publicUrl}${OIDC_PATH}/callback`;

function oidcOf({ config }: Services): OidcConfig {
  if (config.oidc) return config.oidc;
  throw new Problem(404, "sso_not_set_up", "Single sign-on is not set up. It takes ASSAY_OIDC_ISSUER.");
}

/** The caller binds `checks` to the browser. */
export async function beginOidcSignIn(services: Services): Promise<{ url: string; checks: SignInChecks }> {
  const oidc = oidcOf(services);
  return (await provider()).beginSignIn(oidc, callbackUrlOf(services));
}

export async function finishOidcSignIn(services: Services, query: string, checks: SignInChecks): Promise<User> {
  const oidc = oidcOf(services);
  const who = await (await provider()).finishSignIn(oidc, new URL(`${callbackUrlOf(services)}?${query}`), checks);
  const refusal = refusalOf(who, oidc);
  if (!refusal) return ensureIdentifiedUser(services, who, "oidc");
  // Someone who has left a group loses what it gave, in the sessions and tokens that they still have.
  const known = await services.db.transaction((tx) => refreshIdentity(tx, who));
  const login = known?.login ?? who.email ?? `${who.issuer} ${who.subject}`;
  throw new Problem(403, "sign_in_not_allowed", `${refusal} Ask whoever runs Assay.`, { login });
}

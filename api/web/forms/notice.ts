import type { Context } from "koa";
import { shorten } from "../../../domain/markdown/characters.ts";
import { secretPlaces } from "../../../infra/secrets/secrets.ts";
import type { Authenticator } from "../../http/authenticator.ts";
import { shownVersion } from "../../http/refresh.ts";
import type { PageRequest, Redirect } from "../page.ts";

const COOKIE = "assay_notice";
const LIFE_MS = 60_000;
/** So that the cookie stays under 4 KiB. */
const MAX_CHARACTERS = 700;

/** Carries a success notice across a redirect, sealed for the person and the page that it is meant for. */
export function leaveNotice(ctx: Context, auth: Authenticator, request: PageRequest, { goTo, notice }: Redirect): void {
  if (!notice) return;
  const place = secretPlaces.notice(request.caller.user.id, new URL(goTo, ctx.href).pathname);
  auth.setCookie(ctx, request.services.secrets.seal(shorten(notice, MAX_CHARACTERS), place), LIFE_MS, COOKIE);
}

export function takeNotice(ctx: Context, auth: Authenticator, { services, caller }: PageRequest): string | undefined {
  const sealed = ctx.cookies.get(COOKIE);
  if (!sealed || shownVersion(ctx)) return undefined;
  try {
    const notice = services.secrets.open(sealed, secretPlaces.notice(caller.user.id, ctx.path));
    auth.setCookie(ctx, "", 0, COOKIE);
    return notice;
  } catch {
    // It is for another page.
    return undefined;
  }
}

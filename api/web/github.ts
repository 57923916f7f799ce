import Router from "@koa/router";
import type { Context } from "koa";
import type { Services } from "../../app/services.ts";
import { Problem } from "../../domain/errors.ts";
import type { Authenticator } from "../http/authenticator.ts";
import { APP_CREATED_PATH, finishAppSetup } from "../use-cases/github-app.ts";
import { beginSignIn, finishSignIn } from "../use-cases/github-sign-in.ts";

const STATE_COOKIE = "assay_github_state";
const NEXT_COOKIE = "assay_next";
const SIGN_IN_MS = 600_000;

const answerIn = ({ query }: Context) => ({ code: String(query.code ?? ""), state: String(query.state ?? "") });

/** Only a path of our own, so that a sign-in link cannot lead to another site. */
const ownPath = (given: unknown) => (/^\/(?!\/)[\w/.~%?=&+@-]{0,2000}$/.test(String(given)) ? String(given) : "/");

/** The redirects to GitHub and its callbacks, for signing in and for creating an App. */
export function githubRouter(services: Services, auth: Authenticator): Router {
  const router = new Router();
  router.get(APP_CREATED_PATH, async (ctx) => {
    ctx.redirect(await finishAppSetup(services, await auth.authenticate(ctx), answerIn(ctx)));
  });
  router.get("/login/github/:connection", async (ctx) => {
    const { state, url } = await beginSignIn(services, String(ctx.params.connection));
    auth.setCookie(ctx, `${ctx.params.connection}.${state}`, SIGN_IN_MS, STATE_COOKIE);
    auth.setCookie(ctx, ownPath(ctx.query.next), SIGN_IN_MS, NEXT_COOKIE);
    ctx.redirect(url);
  });
  router.get("/login/github/:connection/callback", async (ctx) => {
    const { code, state } = answerIn(ctx);
    const connectionId = String(ctx.params.connection);
    if (ctx.cookies.get(STATE_COOKIE) !== `${connectionId}.${state}`)
      throw new Problem(
        403,
        "bad_state",
        "This browser did not start this sign-in, or it took too long. Sign in again.",
      );
    await auth.countSignIn(ctx);
    auth.setCookie(ctx, "", 0, STATE_COOKIE);
    if (ctx.query.error) throw new Problem(401, "sign_in_refused", "GitHub did not sign you in.");
    await auth.startSession(ctx, await finishSignIn(services, connectionId, code));
    ctx.redirect(ownPath(ctx.cookies.get(NEXT_COOKIE)));
  });
  return router;
}

import Router from "@koa/router";
import type { Context } from "koa";
import { z } from "zod";
import type { Services } from "../../app/services.ts";
import { Problem } from "../../domain/errors.ts";
import { parseJson } from "../../domain/json.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import type { Authenticator } from "../http/authenticator.ts";
import { APP_CREATED_PATH, finishAppSetup } from "../use-cases/github-app.ts";
import { beginSignIn, finishSignIn } from "../use-cases/github-sign-in.ts";
import { beginOidcSignIn, finishOidcSignIn, OIDC_PATH } from "../use-cases/oidc-sign-in.ts";

const PENDING_COOKIE = "assay_sign_in";
const SIGN_IN_MS = 600_000;

/** What the browser keeps while it is at the provider. GitHub needs only `state`. */
const pendingSchema = z.object({
  callback: z.string(),
  next: z.string(),
  state: z.string().min(1),
  nonce: z.string().default(""),
  verifier: z.string().default(""),
});
type Pending = z.output<typeof pendingSchema>;

const answerIn = ({ query }: Context) => ({ code: String(query.code ?? ""), state: String(query.state ?? "") });

/** Only a path of our own, so that a sign-in link cannot lead to another site. */
const ownPath = (given: unknown) => (/^\/(?!\/)[\w/.~%?=&+@,:-]{0,2000}$/.test(String(given)) ? String(given) : "/");

function leave(auth: Authenticator, ctx: Context, url: string, checks: { state: string }): void {
  const pending = { ...checks, callback: `${ctx.path.replace(/\/$/, "")}/callback`, next: ownPath(ctx.query.next) };
  auth.setCookie(ctx, Buffer.from(JSON.stringify(pending)).toString("base64url"), SIGN_IN_MS, PENDING_COOKIE);
  ctx.redirect(url);
}

async function comeBack(
  auth: Authenticator,
  ctx: Context,
  method: "github" | "oidc",
  identify: (pending: Pending) => Promise<User>,
): Promise<void> {
  const cookie = Buffer.from(ctx.cookies.get(PENDING_COOKIE) ?? "", "base64url").toString();
  const pending = pendingSchema.safeParse(parseJson(cookie)).data;
  if (pending?.callback !== ctx.path || pending.state !== ctx.query.state)
    throw new Problem(403, "bad_state", "This browser did not start this sign-in, or it took too long. Sign in again.");
  auth.setCookie(ctx, "", 0, PENDING_COOKIE);
  await auth.signInWith(ctx, method, () => identify(pending));
  ctx.redirect(ownPath(pending.next));
}

/** Every way of signing in and out, and GitHub's callback for a new App. */
export function signInRouter(services: Services, auth: Authenticator): Router {
  const router = new Router();
  router.get("/login", async (ctx) => {
    // A link checker's HEAD must not use the link up.
    if (ctx.method === "GET") await auth.signIn(ctx, String(ctx.query.token));
    ctx.redirect("/");
  });
  router.post("/logout", async (ctx) => {
    await auth.signOut(ctx);
    const isForm = ctx.accepts("json", "html") === "html";
    ctx.status = isForm ? 303 : 204;
    if (isForm) ctx.redirect("/");
  });
  router.get(OIDC_PATH, async (ctx) => {
    await auth.countSignIn(ctx);
    const { url, checks } = await beginOidcSignIn(services);
    leave(auth, ctx, url, checks);
  });
  router.get(`${OIDC_PATH}/callback`, (ctx) =>
    comeBack(auth, ctx, "oidc", (pending) => finishOidcSignIn(services, ctx.querystring, pending)),
  );
  router.get("/login/github/:connection", async (ctx) => {
    const { state, url } = await beginSignIn(services, String(ctx.params.connection));
    leave(auth, ctx, url, { state });
  });
  router.get("/login/github/:connection/callback", (ctx) =>
    comeBack(auth, ctx, "github", async () => {
      if (ctx.query.error) throw new Problem(401, "sign_in_refused", "GitHub did not sign you in.");
      return finishSignIn(services, String(ctx.params.connection), answerIn(ctx).code);
    }),
  );
  router.get(APP_CREATED_PATH, async (ctx) => {
    ctx.redirect(await finishAppSetup(services, await auth.authenticate(ctx), answerIn(ctx)));
  });
  return router;
}

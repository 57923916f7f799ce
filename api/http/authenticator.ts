import type { Context } from "koa";
import { RateLimiterMemory } from "rate-limiter-flexible";
import { isInstanceAdmin } from "../../app/access/permissions.ts";
import { recordProxySignIn, redeemSignInLink, startSession } from "../../app/access/sessions.ts";
import type { Services } from "../../app/services.ts";
import { loginSchema, PERMISSIONS } from "../../domain/access.ts";
import { Problem } from "../../domain/errors.ts";
import type { SignInMethod } from "../../domain/identity.ts";
import { findSessionUser, findToken, removeSession, SESSION_MS } from "../../infra/db/credentials.ts";
import { recordEvent } from "../../infra/db/events.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import { ensureUser, getUser, updateUser } from "../../infra/db/users.ts";
import { isSameSecret } from "../../infra/secrets/secrets.ts";
import type { Caller } from "../access.ts";
import { problemOf } from "./errors.ts";
import { RateLimit } from "./rate-limit.ts";
import { shownVersion } from "./refresh.ts";

const COOKIE = "assay_session";

/** The refreshes of open pages count apart, so that they never use up what the person needs. */
const counterOf = (ctx: Context, key: string) => (shownVersion(ctx) ? `refresh ${key}` : key);

const unauthorized = (message: string) => new Problem(401, "unauthorized", message);
const disabled = ({ login }: User) =>
  new Problem(401, "account_disabled", `${login} is disabled. An instance admin can enable the account.`, { login });

/** Identifies the caller by token, sign-in proxy or session cookie, and applies the rate limits. */
export class Authenticator {
  private readonly requests: RateLimit;
  private readonly failures: RateLimit;
  private readonly proxyRefusals = new RateLimiterMemory({ points: 1, duration: 3600 });

  constructor(private readonly services: Services) {
    const { requests, failures } = services.config.rateLimits;
    this.requests = new RateLimit(requests, "requests");
    this.failures = new RateLimit(failures, "failed sign-ins");
  }

  async authenticate(ctx: Context): Promise<Caller> {
    const caller = (await this.byToken(ctx)) ?? (await this.bySession(ctx));
    await this.requests.count(counterOf(ctx, caller?.user.id ?? ctx.ip));
    if (!caller) throw unauthorized("Sign in, or send a token as `Authorization: Bearer TOKEN`.");
    ctx.state.login = caller.user.login;
    return caller;
  }

  /** For a request that stays open: throws once its token or session has gone. */
  async reauthenticate(ctx: Context): Promise<Caller> {
    const caller = (await this.byToken(ctx)) ?? (await this.bySession(ctx));
    if (!caller) throw unauthorized("This session has ended. Sign in again.");
    return caller;
  }

  async signIn(ctx: Context, linkSecret: string): Promise<void> {
    const secret = await redeemSignInLink(this.services.db, linkSecret);
    if (!secret) {
      const problem = await this.failure(ctx, "This sign-in link is used or has expired. `assay login` makes another.");
      throw await this.refused(ctx, "link", problem);
    }
    this.setCookie(ctx, secret, SESSION_MS);
  }

  /** Starts a session for whomever `identify` learns of from another service. */
  async signInWith(ctx: Context, method: SignInMethod, identify: () => Promise<User>): Promise<void> {
    await this.countSignIn(ctx);
    try {
      const user = await identify();
      const secret = await startSession(this.services.db, user.id, method);
      if (!secret) throw disabled(user);
      this.setCookie(ctx, secret, SESSION_MS);
    } catch (error) {
      const problem = problemOf(error);
      if (!problem) throw error;
      await this.failures.count(ctx.ip);
      throw await this.refused(ctx, method, problem);
    }
  }

  /** For a sign-in that costs a request to another service. */
  countSignIn(ctx: Context): Promise<void> {
    return this.requests.count(ctx.ip);
  }

  async signOut(ctx: Context): Promise<void> {
    checkSameOrigin(ctx, this.services.config.publicUrl);
    await removeSession(this.services.db, ctx.cookies.get(COOKIE) ?? "");
    this.setCookie(ctx, "", 0);
  }

  private async byToken(ctx: Context): Promise<Caller | null> {
    const bearer = /^(?:Bearer|token)(?: +(.*))?$/i.exec(ctx.get("Authorization"));
    if (!bearer) return null;
    const found = await findToken(this.services.db, bearer[1] ?? "");
    if (!found) throw await this.failure(ctx, "This token is unknown or has been revoked.");
    const { adminId } = found.token;
    // Disabling deletes tokens. This catches one that was being made at that moment.
    const { creatorId } = found.user;
    const holder = creatorId && !adminId ? await getUser(this.services.db, creatorId) : found.user;
    if (holder.disabledAt) throw disabled(holder);
    if (adminId && !isInstanceAdmin(this.services, await getUser(this.services.db, adminId)))
      throw unauthorized("Whoever made this agent's token is no longer an instance admin. Make another.");
    const scope = PERMISSIONS.findLast((each) => found.token.scopes.includes(each)) ?? "read";
    return { ...found, via: "token", scope };
  }

  private async bySession(ctx: Context): Promise<Caller | null> {
    const user = (await this.byProxy(ctx)) ?? (await this.byCookie(ctx));
    if (!user) return null;
    checkSameOrigin(ctx, this.services.config.publicUrl);
    return { user, via: "session", scope: "admin" };
  }

  private async byProxy(ctx: Context): Promise<User | null> {
    const { config, db } = this.services;
    const secret = ctx.get("X-Assay-Proxy-Secret");
    const email = ctx.get("X-Forwarded-Email");
    if (!config.proxySecret || !secret || !email) return null;
    // Unlike our own secrets, this one may be short enough to guess, so past the limit even the right one is refused.
    const guesser = `proxy ${ctx.ip}`;
    await this.failures.check(guesser);
    if (!isSameSecret(secret, config.proxySecret)) {
      await this.failures.count(guesser);
      throw await this.refused(ctx, "proxy", unauthorized("X-Assay-Proxy-Secret does not match ASSAY_PROXY_SECRET."));
    }
    if (!loginSchema.safeParse(email).success) throw unauthorized("X-Forwarded-Email must hold one email address.");
    const user = await ensureUser(db, email);
    if (user.kind === "agent") throw unauthorized("An agent cannot have a browser session. Use its token.");
    if (user.disabledAt) throw await this.refused(ctx, "proxy", disabled(user));
    await recordProxySignIn(db, user);
    return user.email === email || !email.includes("@") ? user : updateUser(db, user.id, { email });
  }

  private async byCookie(ctx: Context): Promise<User | null> {
    const secret = ctx.cookies.get(COOKIE);
    if (!secret) return null;
    const user = await findSessionUser(this.services.db, secret);
    if (!user) throw await this.failure(ctx, "This session has ended. Sign in again.");
    return user;
  }

  /** Records it in the audit log. A proxy repeats itself with each request, so its refusals go there once an hour. */
  private async refused(ctx: Context, method: SignInMethod, problem: Problem): Promise<Problem> {
    const target = String(problem.details?.login ?? "instance");
    const isRepeat = method === "proxy" && (await this.proxyRefusals.penalty(`${target} ${ctx.ip}`)).consumedPoints > 1;
    const after = { method, reason: problem.message };
    if (!isRepeat) await recordEvent(this.services.db, { actor: null, action: "session.refused", target, after });
    return problem;
  }

  private async failure(ctx: Context, message: string): Promise<Problem> {
    await this.failures.count(counterOf(ctx, ctx.ip));
    return unauthorized(message);
  }

  setCookie(ctx: Context, value: string, maxAge: number, name = COOKIE): void {
    // TLS ends at a proxy in front, so the connection itself does not tell.
    const secure = this.services.config.publicUrl.startsWith("https:");
    ctx.cookies.secure = secure;
    ctx.cookies.set(name, value, { httpOnly: true, sameSite: "lax", secure, maxAge });
  }
}

function isCrossOrigin(ctx: Context, publicUrl: string): boolean {
  const site = ctx.get("Sec-Fetch-Site");
  const origin = ctx.get("Origin");
  if (site && site !== "same-origin" && site !== "none") return true;
  if (origin) return origin !== new URL(publicUrl).origin && origin !== `http://${ctx.host}`;
  // A browser too old to send either header can still post a form, but cannot call it JSON.
  return !site && ctx.request.length !== 0 && Boolean(ctx.is("urlencoded", "multipart", "text/plain"));
}

/** A browser sends a session's credentials along with requests that other sites make, so those must change nothing. */
function checkSameOrigin(ctx: Context, publicUrl: string): void {
  if (ctx.method === "GET" || ctx.method === "HEAD" || !isCrossOrigin(ctx, publicUrl)) return;
  throw new Problem(
    403,
    "cross_origin",
    `A browser session makes changes only from ${publicUrl}. A program must send Content-Type: application/json, or use a token.`,
  );
}

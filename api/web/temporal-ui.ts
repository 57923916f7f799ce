import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import type { Context, Middleware } from "koa";
import type { Services } from "../../app/services.ts";
import { Problem } from "../../domain/errors.ts";
import { TEMPORAL_UI_PATH } from "../../domain/links.ts";
import { authorizeInstance } from "../access.ts";
import type { Authenticator } from "../http/authenticator.ts";

/** The headers that are forwarded. Assay's own credentials are not among them. */
const REQUEST_HEADERS = /^(accept(-.+)?|content-(type|length)|caller-type|x-csrf-token|sec-fetch-site)$/;
const RESPONSE_HEADERS = /^(content-.+|location|set-cookie|vary|x-frame-options)$/;
const CSRF_COOKIE = "_csrf";

const only = (pattern: RegExp, { headers }: IncomingMessage) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => pattern.test(name)));

async function proxyTo(ctx: Context, upstream: string): Promise<void> {
  const token = ctx.cookies.get(CSRF_COOKIE);
  const headers = { ...only(REQUEST_HEADERS, ctx.req), ...(token && { cookie: `${CSRF_COOKIE}=${token}` }) };
  const asking = request(upstream, { method: ctx.method, path: ctx.path + ctx.search, headers });
  // The UI holds requests open while it waits for a workflow's next event.
  ctx.res.once("close", () => asking.destroy());
  ctx.req.pipe(asking.on("error", () => {}));
  const [answer] = (await once(asking, "response").catch(() => {
    throw new Problem(503, "unavailable", "Temporal's web UI did not answer. Try again soon.");
  })) as [IncomingMessage];
  ctx.respond = false;
  ctx.res.writeHead(answer.statusCode ?? 502, only(RESPONSE_HEADERS, answer));
  answer.on("error", () => ctx.res.destroy()).pipe(ctx.res);
}

/** Shows Temporal's web UI, which has no sign-in of its own, to instance admins. */
export function temporalUi(services: Services, auth: Authenticator): Middleware {
  return async (ctx, next) => {
    const upstream = services.config.temporalUiUpstream;
    if (!upstream || !`${ctx.path}/`.startsWith(`${TEMPORAL_UI_PATH}/`)) return next();
    ctx.state.isPage = ctx.accepts("json", "html") === "html";
    authorizeInstance(services, await auth.authenticate(ctx), "useTemporalUi");
    await proxyTo(ctx, upstream);
  };
}

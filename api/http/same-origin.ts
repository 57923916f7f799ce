import type { Context } from "koa";
import { Problem } from "../../domain/errors.ts";

function isForeign(ctx: Context, publicUrl: string): boolean {
  const site = ctx.get("Sec-Fetch-Site");
  const origin = ctx.get("Origin");
  if (site && site !== "same-origin" && site !== "none") return true;
  if (origin) return origin !== new URL(publicUrl).origin && origin !== `http://${ctx.host}`;
  // A browser too old to send either header can still post a form, but cannot call it JSON.
  return !site && ctx.request.length !== 0 && Boolean(ctx.is("urlencoded", "multipart", "text/plain"));
}

/** A browser sends a session's credentials along with requests that other sites make, so those must change nothing. */
export function checkSameOrigin(ctx: Context, publicUrl: string): void {
  if (ctx.method === "GET" || ctx.method === "HEAD" || !isForeign(ctx, publicUrl)) return;
  throw new Problem(
    403,
    "cross_origin",
    `A browser session makes changes only from ${publicUrl}. A program must send Content-Type: application/json, or use a token.`,
  );
}

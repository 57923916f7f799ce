import type { Context } from "koa";
import getRawBody from "raw-body";
import { Problem } from "../../domain/errors.ts";

export function readBytes(ctx: Context, maxMib: number): Promise<Buffer> {
  return getRawBody(ctx.req, { limit: maxMib * 1024 * 1024, length: ctx.request.length }).catch((error) => {
    // Most clients read no answer until they have sent everything.
    ctx.req.resume();
    throw error.status === 413
      ? new Problem(413, "body_too_large", `The request's body is over the limit of ${maxMib} MiB.`)
      : new Problem(400, "unreadable_body", "The request's body was cut short.");
  });
}

/** An empty body reads as `{}`. */
export async function readJson(ctx: Context): Promise<unknown> {
  const bytes = await readBytes(ctx, 1);
  try {
    return bytes.length === 0 ? {} : JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    // The parser's own message quotes the body, which may hold a key.
    throw new Problem(400, "invalid_json", "The request's body is not valid JSON in UTF-8.");
  }
}

import { randomUUID } from "node:crypto";
import { ServiceError } from "@temporalio/client";
import type { Middleware } from "koa";
import { Problem, UserError } from "../../domain/errors.ts";
import { DISK_FULL } from "../../domain/outage.ts";
import { ForgeError } from "../../infra/forges/errors.ts";
import { isRemoteOutage } from "../../infra/git/remote.ts";
import { isOutOfSpace } from "../../infra/system/disk.ts";
import type { Log } from "../../infra/system/log.ts";

const HEADERS = { "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin" };

export const INTERNAL_ERROR = {
  status: 500,
  code: "internal_error",
  message: "Assay failed on this request. Its log has the details under the request id.",
  details: undefined,
};

/** The HTTP error for an exception. Undefined for an internal error, whose text must not be shown. */
export function problemOf(error: unknown): Problem | undefined {
  if (error instanceof Problem) return error;
  if (error instanceof ForgeError && error.isRetryable) return new Problem(503, "forge_unavailable", error.message);
  if (isRemoteOutage(error)) return new Problem(503, "remote_unavailable", error.message);
  if (error instanceof UserError) return new Problem(422, "unprocessable", error.message);
  if (error instanceof ServiceError) return new Problem(503, "unavailable", "Temporal did not answer. Try again soon.");
  if (isOutOfSpace(error))
    return new Problem(503, "disk_full", `${DISK_FULL.cause} Try again once an admin has made room.`);
  return undefined;
}

/** Gives each request an id and a line in the log, and turns what it throws into an error response. */
export function handleErrors(log: Log): Middleware {
  return async (ctx, next) => {
    const requestId = randomUUID();
    const started = performance.now();
    ctx.set({ ...HEADERS, "X-Request-Id": requestId });
    try {
      await next();
    } catch (err) {
      const problem = problemOf(err);
      const { status, code, message, details } = problem ?? INTERNAL_ERROR;
      if (status >= 500) log.error({ err, requestId }, "Request failed");
      if (status === 401) ctx.set("WWW-Authenticate", "Bearer");
      if (typeof details?.retry_after === "number")
        ctx.set("Retry-After", String(Math.max(1, Math.ceil(details.retry_after))));
      ctx.status = status;
      ctx.body = { code, message, request_id: requestId, details };
    }
    // The query is left out: a sign-in link's secret is there.
    const { method, path, status } = ctx;
    const line = {
      requestId,
      method,
      path,
      status,
      ms: Math.round(performance.now() - started),
      login: ctx.state.login,
    };
    log[method === "GET" && status < 400 ? "debug" : "info"](line, "Request");
  };
}

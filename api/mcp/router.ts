import Router from "@koa/router";
import type { Services } from "../../app/services.ts";
import { Problem } from "../../domain/errors.ts";
import type { Authenticator } from "../http/authenticator.ts";
import { readJson } from "../http/read-body.ts";

export function mcpRouter(services: Services, auth: Authenticator): Router {
  const router = new Router();
  let loading: Promise<typeof import("./server.ts")> | undefined;
  router.all("/mcp", async (ctx) => {
    const { origin } = new URL(services.config.publicUrl);
    if (ctx.get("Origin") && ctx.get("Origin") !== origin)
      throw new Problem(403, "cross_origin", `MCP takes requests with no Origin, or from ${origin}.`);
    const caller = await auth.authenticate(ctx);
    if (caller.via !== "token") throw new Problem(401, "unauthorized", "MCP takes `Authorization: Bearer TOKEN`.");
    if (ctx.method !== "POST") {
      ctx.set("Allow", "POST");
      throw new Problem(405, "method_not_allowed", "This MCP server keeps no sessions or streams. Use POST.");
    }
    const message = await readJson(ctx);
    // A batch would count as one request against the rate limit. MCP has had none since 2025-06-18.
    if (Array.isArray(message)) throw new Problem(400, "batch_refused", "Send one JSON-RPC message in each request.");
    // Loaded here, so that an instance whose people do not use MCP never pays for the SDK.
    loading ??= import("./server.ts");
    const { answerMcp } = await loading;
    await answerMcp(services, caller, ctx, message);
  });
  return router;
}

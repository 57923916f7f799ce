import Router from "@koa/router";
import Koa from "koa";
import type { Services } from "../app/services.ts";
import { Problem } from "../domain/errors.ts";
import { Authenticator } from "./http/authenticator.ts";
import { handleErrors } from "./http/errors.ts";
import { metricsReader } from "./http/metrics.ts";
import { monitoringRouter } from "./http/monitoring.ts";
import { mcpRouter } from "./mcp/router.ts";
import { API_PREFIX } from "./rest/route.ts";
import { restRouter } from "./rest/router.ts";
import { errorPages } from "./web/error-pages.tsx";
import { githubRouter } from "./web/github.ts";
import { pageRouter } from "./web/router.ts";
import { temporalUi } from "./web/temporal-ui.ts";
import { webhookRouter } from "./webhooks/receiver.ts";

function sessionRouter(auth: Authenticator): Router {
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
  return router;
}

export function createApp(services: Services): Koa {
  const auth = new Authenticator(services);
  const app = new Koa();
  app.on("error", (err) => services.log.debug({ err }, "A connection failed"));
  app
    .use(errorPages(services))
    .use(handleErrors(services.log))
    .use(webhookRouter(services).routes())
    .use(githubRouter(services, auth).routes())
    .use(monitoringRouter(services, metricsReader(services)).routes())
    .use(sessionRouter(auth).routes())
    .use(mcpRouter(services, auth).routes())
    .use(restRouter(services, auth).routes())
    .use(temporalUi(services, auth))
    .use(pageRouter(services, auth).routes())
    .use((ctx) => {
      const message = `No route takes ${ctx.method} on this path. ${API_PREFIX}/openapi.json lists them.`;
      throw new Problem(404, "route_not_found", message);
    });
  return app;
}

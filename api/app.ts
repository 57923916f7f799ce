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
import { pageRouter } from "./web/router.ts";
import { signInRouter } from "./web/sign-in.ts";
import { temporalUi } from "./web/temporal-ui.ts";
import { webhookRouter } from "./webhooks/receiver.ts";

export function createApp(services: Services): Koa {
  const auth = new Authenticator(services);
  const app = new Koa();
  app.on("error", (err) => services.log.debug({ err }, "A connection failed"));
  app
    .use(errorPages(services))
    .use(handleErrors(services.log))
    .use(webhookRouter(services).routes())
    .use(signInRouter(services, auth).routes())
    .use(monitoringRouter(services, metricsReader(services)).routes())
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

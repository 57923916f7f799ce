import Router from "@koa/router";
import { isInstanceAdmin } from "../../app/access/permissions.ts";
import type { Services } from "../../app/services.ts";
import type { Authenticator } from "../http/authenticator.ts";
import { shownVersion } from "../http/refresh.ts";
import { ASSETS } from "./assets.ts";
import { isApiPath } from "./error-pages.tsx";
import { takeNotice } from "./forms/notice.ts";
import { fieldsIn } from "./forms/posted.ts";
import { PAGES } from "./pages/registry.ts";
import { send } from "./send-page.tsx";
import { submit } from "./submit.ts";

export function pageRouter(services: Services, auth: Authenticator): Router {
  const router = new Router();
  for (const { name, path, text } of Object.values(ASSETS)) {
    router.get(path, (ctx) => {
      ctx.set("Cache-Control", "public, max-age=31536000, immutable");
      ctx.type = name;
      ctx.body = text;
    });
  }
  for (const page of PAGES) {
    router.register(page.path, page.actions ? ["GET", "POST"] : ["GET"], async (ctx, next) => {
      if (isApiPath(ctx.path)) return next();
      ctx.state.isPage = true;
      const caller = await auth.authenticate(ctx);
      ctx.state.isAdmin = isInstanceAdmin(services, caller.user);
      const { owner = "", repo = "", number } = ctx.params;
      const request = {
        services,
        caller,
        ref: { owner, repo, number: Number(number) },
        query: fieldsIn(new URLSearchParams(ctx.querystring)),
        isRefresh: shownVersion(ctx) !== "",
      };
      if (ctx.method === "POST") return submit(ctx, auth, page, request);
      send(ctx, await page.view(request), { show: takeNotice(ctx, auth, request) });
    });
  }
  return router;
}

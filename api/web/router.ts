import Router, { type RouterContext } from "@koa/router";
import { isInstanceAdmin } from "../../app/access/permissions.ts";
import type { Services } from "../../app/services.ts";
import { Problem } from "../../domain/errors.ts";
import type { Authenticator } from "../http/authenticator.ts";
import { problemOf } from "../http/errors.ts";
import { readBytes } from "../http/read-body.ts";
import { isApiPath } from "./error-pages.tsx";
import { actionResultOf, type Fields, type Page, type PageRequest, type Redirect, type View } from "./page.ts";
import { PAGES } from "./pages/registry.ts";
import { ASSETS, type Extras, sendPage } from "./send-page.tsx";

/** Browsers send a text area's line breaks as CRLF. */
function fieldsIn(encoded: string): Fields {
  return Object.fromEntries(
    [...new URLSearchParams(encoded)].map(([name, value]) => [name, value.replaceAll("\r\n", "\n")]),
  );
}

function send(ctx: RouterContext, answer: View | Redirect, extras?: Extras): void {
  if ("goTo" in answer) {
    ctx.status = 303;
    ctx.redirect(answer.goTo);
  } else sendPage(ctx, answer, extras);
}

async function submit(ctx: RouterContext, { view, actions = {} }: Page, request: PageRequest): Promise<void> {
  const { do: name = "", ...fields } = fieldsIn((await readBytes(ctx, 1)).toString());
  const action = Object.hasOwn(actions, name) ? actions[name] : undefined;
  if (!action) throw new Problem(400, "unknown_form", "This page has no such form. Load it again.");
  let result: unknown;
  try {
    result = await action(request, fields);
  } catch (error) {
    const problem = problemOf(error);
    if (!problem) throw error;
    const field = String(problem.details?.field ?? "").split(".")[0];
    send(ctx, await view(request), { refused: { name, fields, field, message: problem.message } });
    ctx.status = problem.status;
    return;
  }
  const outcome = actionResultOf(result) ?? { goTo: ctx.path + ctx.search };
  if ("show" in outcome) return send(ctx, await view(request), outcome);
  send(ctx, outcome);
}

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
        query: fieldsIn(ctx.querystring),
      };
      return ctx.method === "POST" ? submit(ctx, page, request) : send(ctx, await page.view(request));
    });
  }
  return router;
}

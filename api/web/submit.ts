import { randomUUID } from "node:crypto";
import type { Context } from "koa";
import { Problem } from "../../domain/errors.ts";
import type { Authenticator } from "../http/authenticator.ts";
import { problemOf } from "../http/errors.ts";
import { confirmIfChanged } from "./forms/ask-if-changed.tsx";
import { questionView, Unconfirmed } from "./forms/confirm.tsx";
import { refusalOf } from "./forms/faults.tsx";
import { leaveNotice } from "./forms/notice.ts";
import { runOnce } from "./forms/once.ts";
import { readPosted, sealPosted } from "./forms/posted.ts";
import { actionResultOf, type Page, type PageRequest } from "./page.ts";
import { send, sendPage } from "./send-page.tsx";

/** Hands a posted form to its action, and answers with a redirect, a question, or the page with the form's faults. */
export async function submit(ctx: Context, auth: Authenticator, page: Page, given: PageRequest): Promise<void> {
  const { view, actions = {}, asksWhenRepeated = [] } = page;
  const posted = await readPosted(ctx, given);
  // An error page shows what was typed.
  ctx.state.posted = posted;
  const action = Object.hasOwn(actions, posted.name) ? actions[posted.name] : undefined;
  if (!action) throw new Problem(400, "unknown_form", "This page has no such form. Load it again.");
  const request = { ...given, confirmed: posted.confirmed };
  if (posted.isCancelled) return send(ctx, await view(request), { refused: refusalOf(posted) });
  const address = ctx.path + ctx.search;
  let result: unknown;
  try {
    confirmIfChanged(request, posted);
    const sending = { posted, address, asksItself: asksWhenRepeated.includes(posted.name) };
    result = await runOnce(request, sending, () => action(request, posted.fields));
  } catch (error) {
    if (error instanceof Unconfirmed)
      return sendPage(ctx, questionView(error.question, sealPosted(request, posted), randomUUID()));
    const problem = problemOf(error);
    if (!problem) throw error;
    send(ctx, await view(request), { refused: refusalOf(posted, problem) });
    ctx.status = problem.status;
    return;
  }
  const outcome = actionResultOf(result) ?? {};
  if ("show" in outcome) return send(ctx, await view(request), outcome);
  const redirect = { goTo: address, ...outcome };
  leaveNotice(ctx, auth, request, redirect);
  send(ctx, redirect);
}

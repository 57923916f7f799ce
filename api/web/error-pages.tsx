import type { Middleware } from "koa";
import type { Services } from "../../app/services.ts";
import { listSignIns } from "../use-cases/github-sign-in.ts";
import { OIDC_PATH } from "../use-cases/oidc-sign-in.ts";
import { refusalOf, rewordForPage } from "./forms/faults.tsx";
import { readUnauthenticated } from "./forms/posted.ts";
import type { View } from "./page.ts";
import { withQuery } from "./paths.ts";
import { sendPage } from "./send-page.tsx";

const TITLES: Record<number, string> = {
  403: "Not allowed",
  404: "Not found",
  429: "Too many requests",
  500: "Something went wrong",
};

interface Failure {
  code: string;
  message: string;
  request_id: string;
}

export const isApiPath = (path: string) => /^\/(api|mcp|metrics|healthz|readyz|webhooks)(\/|$)/i.test(path);

async function signInView(services: Services, reason: string | null, next: string | undefined): Promise<View> {
  const { oidc, publicUrl } = services.config;
  const signIns = await listSignIns(services).catch(() => []);
  const body = (
    <div class="card alone">
      <h1>Sign in to Assay</h1>
      {reason && <p class="notice warn">{rewordForPage(reason)}</p>}
      {oidc && (
        <p>
          <a class="button primary" href={withQuery(`${publicUrl}${OIDC_PATH}`, { next })}>
            Sign in with {new URL(oidc.issuer).host}
          </a>
        </p>
      )}
      {signIns.map(({ site, url }) => (
        <p>
          <a class="button primary" href={withQuery(url, { next })}>
            Sign in with GitHub{signIns.length > 1 && ` (${new URL(site).host})`}
          </a>
        </p>
      ))}
      {signIns.length > 0 && (
        <p>
          GitHub lets only the members of the organization that owns Assay's App sign in through it, and shows others an
          error. If you are an outside collaborator, ask for a link as below, and to be added under the repository's
          People.
        </p>
      )}
      <p>Assay has no passwords. Whoever runs it can make you a link that signs you in once:</p>
      <pre>assay login YOUR_LOGIN</pre>
      <p class="muted">
        In a checkout, that is <code>npm start -- login YOUR_LOGIN</code>. Add <code>--admin</code> for an instance
        admin.
      </p>
    </div>
  );
  return { title: "Sign in", body };
}

function failureView(status: number, { code, message, request_id }: Failure): View {
  const title = TITLES[status] ?? "That did not work";
  const body = (
    <div class="card alone">
      <p class="muted">Error {status}</p>
      <h1>{title}</h1>
      <p>{code === "route_not_found" ? "There is no page at this address." : rewordForPage(message)}</p>
      {status >= 500 && (
        <p>
          Request id: <code>{request_id}</code>
        </p>
      )}
      <a class="button" href="/">
        Go to Today
      </a>
    </div>
  );
  return { title, body };
}

/** Wraps `handleErrors`, and renders its JSON errors as pages for a browser. */
export function errorPages(services: Services): Middleware {
  return async (ctx, next) => {
    await next();
    const wantsPage = ctx.state.isPage || ctx.accepts("json", "html") === "html";
    if (ctx.status < 400 || !ctx.response.is("json") || !wantsPage || isApiPath(ctx.path)) return;
    const failure = ctx.body as Failure;
    const reason = failure.message.startsWith("Sign in") ? null : failure.message;
    const wanted = ctx.state.isPage ? ctx.url : undefined;
    const view = ctx.status === 401 ? await signInView(services, reason, wanted) : failureView(ctx.status, failure);
    const posted = ctx.state.posted ?? (await readUnauthenticated(ctx));
    sendPage(ctx, view, { refused: posted && refusalOf(posted) });
  };
}

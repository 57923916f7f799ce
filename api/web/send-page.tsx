import { randomUUID } from "node:crypto";
import type { Context } from "koa";
import type { ComponentChildren } from "preact";
import { renderToString } from "preact-render-to-string";
import { shownVersion } from "../http/refresh.ts";
import { ASSETS, versionOf } from "./assets.ts";
import { FaultSummary, openFoldsWithFaults, type Refused } from "./forms/faults.tsx";
import type { Redirect, View } from "./page.ts";
import { PageForms } from "./parts/form.tsx";
import { MarkdownBudget } from "./parts/markdown.tsx";
import { RepositoryBar } from "./parts/repository-bar.tsx";

const POLICY =
  "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'";

export interface Extras {
  refused?: Refused;
  show?: ComponentChildren;
  formTarget?: string;
  /** Whether the script keeps it up to date. */
  isLive?: boolean;
}

function TopBar({ ctx }: { ctx: Context }) {
  const { login, isAdmin } = ctx.state;
  const link = (path: string, label: string) => (
    <a href={path} aria-current={ctx.path === path ? "page" : undefined}>
      {label}
    </a>
  );
  return (
    <header class="top">
      <a class="skip" href="#main">
        Skip to content
      </a>
      <a class="brand" href="/">
        <img src={ASSETS.icon.url} alt="" width="22" height="22" />
        Assay
      </a>
      {login && (
        <nav aria-label="Site">
          {link("/", "Today")}
          {isAdmin && link("/usage", "Usage")}
          {isAdmin && link("/people", "People")}
          {isAdmin && link("/audit-log", "Audit log")}
          {isAdmin && link("/setup", "Set up")}
          {isAdmin && link("/settings", "Instance")}
          {link("/account", "Account")}
        </nav>
      )}
      {login && <span class="who">{login}</span>}
    </header>
  );
}

export function sendPage(ctx: Context, view: View, { refused, show, formTarget, isLive }: Extras = {}): void {
  const { title, body, repository, tab } = view;
  const once = randomUUID();
  ctx.set(
    "Content-Security-Policy",
    formTarget ? `${POLICY} ${new URL(formTarget).origin.replace(/[;,']/g, "")}` : POLICY,
  );
  const content = (
    <PageForms.Provider value={{ once, refused }}>
      {repository && <RepositoryBar repository={repository} current={tab} />}
      <MarkdownBudget>{body}</MarkdownBudget>
    </PageForms.Provider>
  );
  // A first pass finds the refused form and its labels, which the summary above it needs.
  if (refused) renderToString(content);
  const html = renderToString(
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · Assay`}</title>
        <link rel="icon" href={ASSETS.icon.url} />
        <link rel="stylesheet" href={ASSETS.style.url} />
        <script type="module" src={ASSETS.script.url} />
      </head>
      <body>
        <TopBar ctx={ctx} />
        <main id="main">
          <div id="notices">
            {refused && <FaultSummary refused={refused} />}
            {show && (
              <div class="notice good" role="status">
                {show}
              </div>
            )}
          </div>
          <div id="page" data-version={isLive ? once : undefined}>
            {content}
          </div>
        </main>
      </body>
    </html>,
  );
  // `once` differs each time, so it is no part of the version, whose place it has held until now.
  const version = versionOf(html.replaceAll(once, ""));
  if (isLive && version === shownVersion(ctx)) {
    ctx.status = 204;
    return;
  }
  const finished = html.replace(`data-version="${once}"`, `data-version="${version}"`);
  ctx.type = "html";
  ctx.body = `<!doctype html>${refused ? openFoldsWithFaults(finished) : finished}`;
}

/** For the answer of a page's `view`. */
export function send(ctx: Context, answer: View | Redirect, extras?: Extras): void {
  if ("goTo" in answer) {
    ctx.status = 303;
    ctx.redirect(answer.goTo);
  } else sendPage(ctx, answer, { ...extras, isLive: true });
}

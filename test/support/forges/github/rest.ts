import { verify } from "node:crypto";
import { appRoutes } from "./app-routes.ts";
import { commentRoutes } from "./comment-routes.ts";
import { gitDataRoutes } from "./git-data-routes.ts";
import { APP, actorOf, found, type Hub, holds, Refusal, type Token, unprocessable } from "./hub.ts";
import { departures } from "./published.ts";
import type { Repo } from "./repo.ts";
import { repositoryRoutes } from "./repository-routes.ts";

/** Well below GitHub's 100, so that small tests cross pages. */
export const PAGE_SIZE = 10;

export interface Call {
  hub: Hub;
  repo: Repo;
  pull;
  token: Token;
  person: Hub["browser"];
  path: Record<string, string>;
  query: Record<string, string>;
  body;
  page<T>(items: T[]): T[];
  byCursor<T extends { id: bigint }>(newestFirst: T[]): T[];
}

/** Who may call it (the App, a person, anyone, or a token with the listed permissions), and its answer. */
export type Routes = Record<string, [needs: string, answer: (call: Call) => unknown]>;

const ROUTES = Object.entries({ ...appRoutes, ...commentRoutes, ...gitDataRoutes, ...repositoryRoutes }).map(
  ([route, [needs, answer]]) => ({
    route,
    needs,
    answer,
    pattern: new RegExp(`^${route.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`),
  }),
);

export function answerRest(hub: Hub, method: string, url: URL, bearer: string, body: object) {
  const line = `${method} ${url.pathname.slice("/api/v3".length)}`;
  const match = ROUTES.find(({ pattern }) => pattern.test(line));
  if (!match) hub.violations.push(`No such route: ${line}`);
  const { route, needs, answer, pattern } = found(match);
  const segments = Object.entries(pattern.exec(line).groups ?? {});
  const path = Object.fromEntries(segments.map(([name, value]) => [name, decodeURIComponent(value)]));
  const query = Object.fromEntries(url.searchParams);
  const problems = departures(route, { path, query, body });
  hub.violations.push(...problems);
  if (problems.length > 0) throw unprocessable(problems[0]);

  const repo = hub.repo(`${path.owner}/${path.repo}`);
  const token = hub.tokens.get(bearer);
  const isPersonal = token && hub.user(actorOf(token)).type === "User";
  const person = isPersonal ? { login: token.login } : hub.userTokens.get(bearer);
  if (needs === "person" && token && !person) throw new Refusal(403, "Resource not accessible by integration");
  const isKnown = { anyone: true, app: !hub.revoked && isAppJwt(hub, bearer), person: Boolean(person) }[needs];
  if (!(isKnown ?? (token && !hub.revoked))) throw new Refusal(401, "Bad credentials");
  if (isKnown === undefined) {
    if (path.repo) found(hub.reaches(token, repo));
    demand(token, needs);
  }

  const headers: Record<string, string> = {};
  const page = (items) => {
    const [number, size] = [Number(query.page ?? 1), Math.min(Number(query.per_page ?? 30), PAGE_SIZE)];
    const next = `${hub.url}${url.pathname}?${new URLSearchParams({ ...query, page: `${number + 1}` })}`;
    if (items.length > number * size) headers.link = `<${next}>; rel="next"`;
    return items.slice((number - 1) * size, number * size);
  };
  const byCursor = (items) => {
    const left = items.filter(({ id }) => !query.cursor || id <= BigInt(query.cursor));
    if (left[PAGE_SIZE]) headers.link = `<${hub.url}${url.pathname}?cursor=${left[PAGE_SIZE].id}>; rel="next"`;
    return left.slice(0, PAGE_SIZE);
  };
  const number = path.pull_number ?? (route.endsWith("/comments") ? path.issue_number : undefined);
  const data = answer({
    hub,
    repo,
    pull: number && repo.pull(number),
    token,
    person,
    path,
    query,
    body,
    page,
    byCursor,
  });
  const created = method === "POST" && !route.includes("/reviews");
  return { status: data === undefined ? 204 : created ? 201 : 200, headers, data };
}

export function demand(token: Token, needs: string): void {
  const pairs = needs.split(",").map((need) => need.split("="));
  if (pairs.every(([name, level]) => holds(token.permissions, name, level))) return;
  const headers = { "x-accepted-github-permissions": needs };
  throw new Refusal(403, "Resource not accessible by integration", { headers });
}

function isAppJwt(hub: Hub, jwt: string): boolean {
  const [header, claims, signature] = jwt.split(".");
  const signed = Buffer.from(`${header}.${claims}`);
  if (!signature || !verify("sha256", signed, hub.keys.publicKey, Buffer.from(signature, "base64url"))) return false;
  const { iss, iat, exp } = JSON.parse(Buffer.from(claims, "base64url").toString());
  const now = Date.now() / 1000;
  return [APP.id, APP.clientId].includes(iss) && iat <= now && now < exp && exp <= now + 600;
}

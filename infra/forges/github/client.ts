import { request } from "@octokit/request";
import { z } from "zod";
import { UserError } from "../../../domain/errors.ts";
import { errorWithFix, ForgeError, isForgeError } from "../errors.ts";
import { fetchForge, redirectOf } from "../http.ts";
import { classify, GRANT_PERMISSION, rateLimited } from "./errors.ts";

const TIMEOUT_MS = 30_000;
const NEXT_PAGE = /[?&](page|cursor)=([^&>]+)[^>]*>; rel="next"/;

type Parameters = Record<string, unknown>;

export interface TokenSource {
  token(): Promise<string>;
  /** Called when GitHub no longer accepts the token. */
  forget?(): void;
}

const GraphqlAnswer = z.object({
  data: z.unknown().optional(),
  errors: z.array(z.object({ type: z.string().optional(), message: z.string() })).optional(),
});

/** Calls GitHub as one identity. Answers are parsed, and every failure is a `ForgeError`. */
export class Client {
  constructor(
    private readonly addresses: Addresses,
    private readonly tokens: TokenSource | null = null,
    private readonly defaults: Parameters = {},
  ) {}

  async get<T>(route: string, parameters: Parameters, shape: z.ZodType<T>): Promise<T> {
    return parse(shape, (await this.send(route, parameters)).data, route);
  }

  async list<T>(route: string, parameters: Parameters, shape: z.ZodType<T[]>): Promise<T[]> {
    const items: T[] = [];
    for await (const item of this.iterate(route, parameters, shape)) items.push(item);
    return items;
  }

  /** Fetches a page only when it is reached. Of the next page's link it takes the number or cursor, never the host. */
  async *iterate<T>(route: string, parameters: Parameters, shape: z.ZodType<T[]>): AsyncGenerator<T> {
    for (let position = {}; ; ) {
      const { data, headers } = await this.send(route, { ...parameters, per_page: 100, ...position });
      const items = parse(shape, data, route);
      yield* items;
      const [, name, value = ""] = NEXT_PAGE.exec(headers.link ?? "") ?? [];
      if (!headers.link?.includes('rel="next"') || items.length === 0) return;
      if (!name) throw new ForgeError("rejected", `GitHub pages ${route} in a way that this version cannot follow.`);
      position = { [name]: decodeURIComponent(value) };
    }
  }

  async graphql<T>(query: string, variables: Parameters, shape: z.ZodType<T>): Promise<T> {
    const route = `POST ${this.addresses.graphql}`;
    const answer = await this.send(route, { query, variables });
    const { data, errors: [error] = [] } = parse(GraphqlAnswer, answer.data, route);
    if (!error) return parse(shape, data, route);
    const said = `GitHub refused a query: ${error.message}`;
    if (error.type?.startsWith("RATE_LIMIT")) throw rateLimited(answer.headers);
    if (error.type === "FORBIDDEN") throw errorWithFix("permission", `${said}.`, GRANT_PERMISSION);
    if (error.type === "NOT_FOUND") throw new ForgeError("not-found", said);
    throw new ForgeError(error.type === "UNPROCESSABLE" ? "rejected" : "unavailable", said);
  }

  async send(route: string, parameters: Parameters) {
    const values: Parameters = { ...(route.includes("{repo}") && this.defaults), ...parameters };
    // Such a segment would vanish from the address and leave another route.
    if ([...route.matchAll(/\{(\w+)\}/g)].some(([, name = ""]) => /^\.{0,2}$/.test(String(values[name])))) {
      throw new ForgeError("not-found", 'Nothing on GitHub has an empty name, or is named "." or "..".');
    }
    const authorization = this.tokens && { authorization: `Bearer ${await this.tokens.token()}` };
    const accept = route.includes("/login/oauth/") ? "application/json" : "application/vnd.github+json";
    try {
      return await request(route, {
        ...values,
        baseUrl: this.addresses.rest,
        headers: { accept, "user-agent": "assay", "x-github-api-version": "2022-11-28", ...authorization },
        request: { fetch: fetchOrFail, signal: AbortSignal.timeout(TIMEOUT_MS) },
      });
    } catch (cause) {
      const error = classify(cause, route);
      if (isForgeError(error, "credentials", "permission")) this.tokens?.forget?.();
      throw error;
    }
  }
}

/** Octokit would take a redirect that was not followed for a success. */
async function fetchOrFail(url: string, init: RequestInit): Promise<Response> {
  const response = await fetchForge(new URL(url), init);
  const target = redirectOf(response);
  if (!target) return response;
  await response.body?.cancel();
  throw new Error(
    target.origin === new URL(url).origin ? "it redirects in a loop" : `it redirects to ${target.origin}`,
  );
}

function parse<T>(shape: z.ZodType<T>, data: unknown, route: string): T {
  const result = shape.safeParse(data);
  if (result.success) return result.data;
  throw new ForgeError("unavailable", `The answer to ${route} is not what GitHub sends. Check GitHub's address.`);
}

export interface Addresses {
  web: string;
  rest: string;
  graphql: string;
}

/** From the address that people type: github.com, a ghe.com tenant or an Enterprise Server. */
export function addressesOf(url: string): Addresses {
  const parsed = URL.canParse(url) ? new URL(url) : null;
  if (!parsed || !/^https?:$/.test(parsed.protocol)) {
    throw new UserError("GitHub's address must be an http or https URL, such as https://github.com.");
  }
  const cloud = /^(?:www\.|api\.)?(github\.com|[\w-]+\.ghe\.com)$/.exec(parsed.host)?.[1];
  if (cloud) return { web: `https://${cloud}`, rest: `https://api.${cloud}`, graphql: `https://api.${cloud}/graphql` };
  return { web: parsed.origin, rest: `${parsed.origin}/api/v3`, graphql: `${parsed.origin}/api/graphql` };
}

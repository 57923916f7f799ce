import { request } from "@octokit/request";
import { z } from "zod";
import { ForgeError, isForgeError } from "../errors.ts";
import { fetchForge } from "../fetch-forge.ts";
import type { Addresses } from "./addresses.ts";
import { classify, GRANT_PERMISSION, rateLimited } from "./errors.ts";

const TIMEOUT_MS = 30_000;
const MAX_REDIRECTS = 3;

type Parameters = Record<string, unknown>;

export interface Bearer {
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
    private readonly bearer: Bearer | null = null,
    private readonly defaults: Parameters = {},
  ) {}

  async get<T>(route: string, parameters: Parameters, shape: z.ZodType<T>): Promise<T> {
    return parse(shape, (await this.send(route, parameters)).data, route);
  }

  async list<T>(route: string, parameters: Parameters, shape: z.ZodType<T[]>): Promise<T[]> {
    const items: T[] = [];
    for (let page = 1; ; page++) {
      const { data, headers } = await this.send(route, { ...parameters, per_page: 100, page });
      const found = parse(shape, data, route);
      items.push(...found);
      if (found.length === 0 || !headers.link?.includes('rel="next"')) return items;
    }
  }

  /** For a list that has no numbered pages. Each page is fetched only when it is reached. */
  async *byCursor<T>(route: string, shape: z.ZodType<T[]>): AsyncGenerator<T> {
    let cursor: string | undefined;
    do {
      const { data, headers } = await this.send(route, { per_page: 100, cursor });
      yield* parse(shape, data, route);
      const next = /<[^>?]*\?([^>]*)>; rel="next"/.exec(headers.link ?? "")?.[1];
      cursor = new URLSearchParams(next).get("cursor") ?? undefined;
    } while (cursor);
  }

  async graphql<T>(query: string, variables: Parameters, shape: z.ZodType<T>): Promise<T> {
    const route = `POST ${this.addresses.graphql}`;
    const answer = await this.send(route, { query, variables });
    const { data, errors: [error] = [] } = parse(GraphqlAnswer, answer.data, route);
    if (!error) return parse(shape, data, route);
    const said = `GitHub refused a query: ${error.message}`;
    if (error.type?.startsWith("RATE_LIMIT")) throw rateLimited(answer.headers);
    if (error.type === "FORBIDDEN") throw new ForgeError("permission", `${said}. ${GRANT_PERMISSION}`);
    if (error.type === "NOT_FOUND") throw new ForgeError("not-found", said);
    throw new ForgeError(error.type === "UNPROCESSABLE" ? "rejected" : "unavailable", said);
  }

  async send(route: string, parameters: Parameters) {
    const values: Parameters = { ...(route.includes("{repo}") && this.defaults), ...parameters };
    // Such a segment would vanish from the address and leave another route.
    if ([...route.matchAll(/\{(\w+)\}/g)].some(([, name = ""]) => /^\.{0,2}$/.test(String(values[name])))) {
      throw new ForgeError("not-found", 'Nothing on GitHub has an empty name, or is named "." or "..".');
    }
    const authorization = this.bearer && { authorization: `Bearer ${await this.bearer.token()}` };
    const accept = route.includes("/login/oauth/") ? "application/json" : "application/vnd.github+json";
    try {
      return await request(route, {
        ...values,
        baseUrl: this.addresses.rest,
        headers: { accept, "user-agent": "assay", "x-github-api-version": "2022-11-28", ...authorization },
        request: { fetch: fetchWithinOrigin, signal: AbortSignal.timeout(TIMEOUT_MS) },
      });
    } catch (cause) {
      const error = classify(cause, route);
      if (isForgeError(error, "credentials", "permission")) this.bearer?.forget?.();
      throw error;
    }
  }
}

/** A renamed repository answers with a redirect. One to another origin is not followed. */
async function fetchWithinOrigin(url: string, init: RequestInit, redirects = 0): Promise<Response> {
  const response = await fetchForge(new URL(url), init);
  const location = response.headers.get("location");
  if (location === null || response.status < 300 || response.status > 399) return response;
  await response.body?.cancel();
  const target = new URL(location, url);
  if (target.origin !== new URL(url).origin) throw new Error(`it redirects to ${target.origin}`);
  if (redirects === MAX_REDIRECTS) throw new Error("it redirects in a loop");
  return fetchWithinOrigin(target.href, init, redirects + 1);
}

function parse<T>(shape: z.ZodType<T>, data: unknown, route: string): T {
  const result = shape.safeParse(data);
  if (result.success) return result.data;
  throw new ForgeError("unavailable", `The answer to ${route} is not what GitHub sends. Check GitHub's address.`);
}

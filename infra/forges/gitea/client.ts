import { z } from "zod";
import type { ForgeAccount } from "../../../domain/forge-events.ts";
import { parseJson } from "../../../domain/json.ts";
import { ForgeError } from "../errors.ts";
import { fetchText, redirectOf } from "../http.ts";
import { classify } from "./errors.ts";
import { User } from "./shapes.ts";

type Method = "GET" | "POST" | "PATCH" | "DELETE";
type Query = Record<string, string>;

const TIMEOUT_MS = 60_000;
const PAGE_SIZE = 50;
const ADDRESS_FIX = "Check that the connection's url is the address of Gitea's home page.";

/** The REST API of one Gitea or Forgejo server, as one account. */
export class Client {
  readonly #token: string;
  #self: ForgeAccount | undefined;

  /** `url` has no final slash. */
  constructor(
    readonly url: string,
    token: string,
  ) {
    this.#token = token;
  }

  async readSelf(): Promise<ForgeAccount> {
    this.#self = await this.get("/user", User);
    return this.#self;
  }

  async login(): Promise<string> {
    return (this.#self ?? (await this.readSelf())).login;
  }

  get<T>(path: string, shape: z.ZodType<T>): Promise<T> {
    return this.call("GET", path, shape);
  }

  async call<T>(method: Method, path: string, shape: z.ZodType<T>, body?: object): Promise<T> {
    return this.#parse(path, shape, (await this.send(method, path, body)).text);
  }

  /** A short page is not the end: servers cap the size, and drop what we may not see after paging. */
  async list<T>(path: string, pageShape: z.ZodType<T[]>, query: Query = {}): Promise<T[]> {
    const all: T[] = [];
    for (let page = 1; ; page++) {
      const search = new URLSearchParams({ ...query, limit: `${PAGE_SIZE}`, page: `${page}` });
      const { text, headers } = await this.send("GET", `${path}?${search}`);
      const items = this.#parse(path, pageShape, text);
      all.push(...items);
      if (items.length === 0 || all.length >= Number(headers.get("x-total-count") ?? Infinity)) return all;
    }
  }

  async send(method: Method, path: string, body?: object): Promise<{ text: string; headers: Headers }> {
    const { response, text } = await fetchText(this.url, new URL(`${this.url}/api/v1${path}`), {
      method,
      headers: { authorization: `token ${this.#token}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.ok) return { text, headers: response.headers };
    const target = redirectOf(response);
    if (target) throw new ForgeError("rejected", `${this.url} redirects to ${target.origin}. ${ADDRESS_FIX}`);
    throw classify(`${method} ${path}`, response, text.replaceAll(this.#token, "[token]"));
  }

  #parse<T>(path: string, shape: z.ZodType<T>, text: string): T {
    const parsed = shape.safeParse(parseJson(text));
    if (parsed.success) return parsed.data;
    const field = z.core.toDotPath(parsed.error.issues[0]?.path ?? []);
    const what = `The answer of ${this.url} for ${path} is not Gitea's${field && ` (at ${field})`}.`;
    throw new ForgeError("rejected", `${what} ${ADDRESS_FIX}`);
  }
}

/** One repository's part of the API. */
export interface Repo {
  client: Client;
  /** Such as `/repos/owner/name`. */
  path: string;
  forgeId: string;
}

import { ADMIN, PASSWORD } from "./server.ts";

/** Gitea as its people use it: through the API, and through its pages for what the API lacks. */
export class Site {
  private readonly people = new Map<string, Promise<unknown>>([[ADMIN, Promise.resolve()]]);

  constructor(readonly url: string) {}

  /** `call` is "METHOD /path". Null stands for an empty answer, or for a GET that finds nothing. */
  async api(call: string, body?: object, by = ADMIN) {
    const [method, path] = call.split(" ");
    const response = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers: { authorization: `Basic ${btoa(`${by}:${PASSWORD}`)}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (method === "GET" && response.status === 404) return null;
    if (!response.ok) throw new Error(`${call} as ${by}: ${response.status} ${text}`);
    return JSON.parse(text || "null");
  }

  async list(path: string) {
    const all = [];
    for (let page = 1; ; page++) {
      const items = await this.api(`GET ${path}${path.includes("?") ? "&" : "?"}page=${page}`);
      if (!items?.length) return all;
      all.push(...items);
    }
  }

  async ensurePerson(username: string): Promise<void> {
    const person = { username, password: PASSWORD, email: `${username}@example.com`, must_change_password: false };
    if (!this.people.has(username)) this.people.set(username, this.api("POST /admin/users", person));
    await this.people.get(username);
  }

  async tokenOf(login: string, scopes = ["write:repository", "write:issue", "read:user"]): Promise<string> {
    await this.ensurePerson(login);
    return (await this.api(`POST /users/${login}/tokens`, { name: crypto.randomUUID(), scopes }, login)).sha1;
  }

  /** Signs in and submits a page's form. */
  async submit(path: string, fields: Record<string, string>, by: string): Promise<void> {
    await (await this.signIn(by))(path, fields);
  }

  /** Signs in and agrees to an application's request. Returns where the browser is then sent. */
  async authorize(address: string, by: string): Promise<string | null> {
    const visit = await this.signIn(by);
    const { pathname, search, searchParams } = new URL(address);
    const granted = { ...Object.fromEntries(searchParams), granted: "true" };
    return (await visit(pathname + search)) ?? visit("/login/oauth/grant", granted);
  }

  /** Returns what visits a page, or posts a form, and gives the address that it redirects to. */
  private async signIn(by: string) {
    const cookies = new Map<string, string>();
    const visit = async (page: string, form?: Record<string, string>) => {
      const response = await fetch(`${this.url}${page}`, {
        method: form ? "POST" : "GET",
        headers: { cookie: [...cookies].map((pair) => pair.join("=")).join("; ") },
        body: form && new URLSearchParams({ ...form, _csrf: cookies.get("_csrf") ?? "" }),
        redirect: "manual",
      });
      const text = await response.text();
      if (response.status >= 400) throw new Error(`${page} as ${by}: ${response.status} ${text.slice(0, 300)}`);
      for (const cookie of response.headers.getSetCookie()) {
        const [, name = "", value = ""] = /^(.*?)=([^;]*)/.exec(cookie) ?? [];
        cookies.set(name, value);
      }
      return response.headers.get("location");
    };
    await visit("/user/login", { user_name: by, password: PASSWORD });
    await visit("/user/settings/appearance");
    return visit;
  }
}

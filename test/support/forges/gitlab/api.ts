import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import type { Fault } from "../world.ts";
import { found, type Instance, Refusal } from "./instance.ts";
import { ROUTES } from "./routes.ts";

interface Answer {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

const FAULTS: Record<Fault["answer"], Answer> = {
  "403": { status: 403, body: { message: "403 Forbidden" } },
  "500": { status: 500, body: { message: "500 Internal Server Error" } },
  "502 after saving": { status: 502, body: "GitLab is not responding" },
  "rate limit": { status: 429, body: "Retry later", headers: { "retry-after": "1", "ratelimit-remaining": "0" } },
};

/** Answers a request whose `url` is relative to `/api/v4`. */
export async function answerApi(
  instance: Instance,
  faults: Fault[],
  incoming: IncomingMessage,
  url: URL,
): Promise<Answer> {
  const call = `${incoming.method} ${url.pathname}`;
  const body = await text(incoming);
  instance.requests.push(call);
  const { value, scope, revoked } = instance.token;
  if (revoked || incoming.headers["private-token"] !== value)
    return { status: 401, body: { message: "401 Unauthorized" } };
  if (scope !== "api" && incoming.method !== "GET") return { status: 403, body: { error: "insufficient_scope" } };

  const fault = faults.find(({ on, times = 1 }) => times > 0 && on.test(call));
  if (fault) fault.times = (fault.times ?? 1) - 1;
  if (fault && fault.answer !== "502 after saving") return FAULTS[fault.answer];
  try {
    const result = route(instance, call, { ...Object.fromEntries(url.searchParams), ...JSON.parse(body || "{}") });
    if (fault) return FAULTS[fault.answer];
    if (Array.isArray(result)) return pageOf(instance, result, url);
    return { status: { POST: 201, DELETE: 204 }[incoming.method] ?? 200, body: result };
  } catch (error) {
    if (error instanceof Refusal) return { status: error.status, body: { message: error.said } };
    instance.violations.push(`${call} failed: ${error}`);
    return FAULTS["500"];
  }
}

function route(instance: Instance, call: string, params: object): unknown {
  for (const [pattern, level, accepted, answer] of ROUTES) {
    const match = new RegExp(`^${pattern.replace(/:(\w+)/g, "(?<$1>[^/]+)")}$`).exec(call);
    if (!match) continue;
    const unknown = Object.keys(params).filter((name) => !`${accepted} page per_page`.split(" ").includes(name));
    if (unknown.length > 0) instance.violations.push(`${call} does not take ${unknown}`);
    const { project: name, iid, key = "" } = match.groups ?? {};
    const project = name && visibleProject(instance, decodeURIComponent(name));
    if (project && project.levelOf(instance.bot) < level) throw new Refusal(403, "403 Forbidden");
    return answer({ instance, project, request: iid && project.request(iid), key: decodeURIComponent(key), params });
  }
  throw new Error("no such route");
}

function visibleProject({ projects, bot }: Instance, name: string) {
  const visible = projects.filter((project) => project.levelOf(bot) > 0);
  return found(
    visible.find(({ id, fullPath }) => name === String(id) || name.toLowerCase() === fullPath),
    "Project",
  );
}

function pageOf(instance: Instance, items: unknown[], url: URL): Answer {
  const page = Number(url.searchParams.get("page") ?? 1);
  const size = Math.min(100, Number(url.searchParams.get("per_page") ?? 20));
  const next = new URLSearchParams({ ...Object.fromEntries(url.searchParams), page: String(page + 1) });
  const more = page * size < items.length && {
    "x-next-page": String(page + 1),
    link: `<${instance.url}/api/v4${url.pathname}?${next}>; rel="next"`,
  };
  return {
    status: 200,
    body: items.slice((page - 1) * size, page * size),
    headers: { "x-page": String(page), ...more },
  };
}

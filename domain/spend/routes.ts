import { type ModelApi, PROVIDERS, type Provider } from "../providers.ts";

export type Endpoint = ModelApi | "count_tokens" | "models";

export interface Route {
  provider: Provider;
  endpoint: Endpoint;
  /** What follows the API's root, query included. */
  path: string;
}

const PATHS: Record<Endpoint, string> = {
  messages: "/messages",
  count_tokens: "/messages/count_tokens",
  chat: "/chat/completions",
  responses: "/responses",
  models: "/models",
};

const SERVED: Record<Provider, Endpoint[]> = {
  anthropic: ["messages", "count_tokens", "models"],
  openai: ["chat", "responses", "models"],
  openrouter: ["messages", "count_tokens", "chat", "responses", "models"],
};

const ROUTES = new Map(
  PROVIDERS.flatMap((provider) =>
    SERVED[provider].map((endpoint): [string, Route] => [
      `/${provider}/v1${PATHS[endpoint]}`,
      { provider, endpoint, path: PATHS[endpoint] },
    ]),
  ),
);

const PASSED_PARAMETER = /^(beta=true|(limit|after_id|before_id)=[\w.-]{1,100})$/;

/** Matches the path exactly, with no decoding, so that no spelling of it can reach another endpoint. */
export function findRoute(method: string, target: string): Route {
  const [path = "", query = ""] = target.split("?", 2);
  const route = ROUTES.get(path);
  if (!route || method !== (route.endpoint === "models" ? "GET" : "POST"))
    throw new RequestRefusal(`${quoteUntrusted(`${method} ${path}`)} is not a model endpoint that the proxy forwards.`);
  const passed = query.split("&").filter((parameter) => PASSED_PARAMETER.test(parameter));
  return passed.length === 0 ? route : { ...route, path: `${route.path}?${passed.join("&")}` };
}

/** Whether the endpoint runs a model, and so costs tokens. */
export function isModelApi(endpoint: Endpoint): endpoint is ModelApi {
  return endpoint !== "models" && endpoint !== "count_tokens";
}

/** Why a request is turned away with a 403. It is not counted, and the run goes on. */
export class RequestRefusal extends Error {}

/** Untrusted text from the jail, made short and printable enough to stand in a message. */
export function quoteUntrusted(text: string): string {
  return JSON.stringify(text.slice(0, 100).replace(/[^ -~]/g, "?"));
}

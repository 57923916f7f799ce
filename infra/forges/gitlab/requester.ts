import { createRequesterFn, type FormattedResponse, type RequestOptions } from "@gitbeaker/requester-utils";
import { z } from "zod";
import { parseJson } from "../../../domain/json.ts";
import { shorten, withoutControls } from "../../../domain/markdown/characters.ts";
import { ForgeError, httpError } from "../errors.ts";
import { fetchText } from "../http.ts";

const TIMEOUT_MS = 30_000;
/** Cannot match inside a string, where quotes are escaped. */
const LONG_ID = /([{,]"(?:\w+_)?id":)(\d{16,})/g;

/** Sends each request once. Gitbeaker's own requester sleeps and sends again after a 429 or a 502, writes too. */
export const requesterFn = createRequesterFn(async (_resource, options) => options, send);

async function send(endpoint: string, options: RequestOptions = {}): Promise<FormattedResponse> {
  const { method = "GET", prefixUrl = "", searchParams = "", headers = {} } = options;
  const url = new URL(`${prefixUrl.replace(/\/$/, "")}/${endpoint}`);
  url.search = searchParams;
  const request = { method, headers, body: options.body ?? null, signal: AbortSignal.timeout(TIMEOUT_MS) };
  // GitLab redirects only the reads of a project that has moved.
  const { response, text } = await fetchText(`GitLab at ${url.origin}`, url, request, method === "GET" ? undefined : 0);
  const token = headers["private-token"];
  if (!response.ok) {
    throw classify(`${method} ${url.pathname}`, response, parsed(token ? text.replaceAll(token, "[token]") : text));
  }
  return { body: parsed(text), headers: Object.fromEntries(response.headers), status: response.status };
}

const parsed = (text: string) => (parseJson(text.replace(LONG_ID, '$1"$2"')) ?? null) as FormattedResponse["body"];

const errorBody = z.object({
  message: z.unknown().optional(),
  error: z.string().optional(),
  error_description: z.string().optional(),
});

/** Classifies GitLab's refusal of `call`, a method and a path. */
function classify(call: string, response: Response, body: unknown): ForgeError {
  const said = `GitLab answered ${call} with ${response.status}${reasonIn(body)}.`;
  // 409 means that another write holds a lock, or came first.
  if (response.status === 409) return new ForgeError("unavailable", `${said} Try again.`);
  return httpError(response, said, {
    "rate-limited": "Its rate limit is reached.",
    credentials: "The token is wrong, expired or revoked. Connect with a new one.",
    permission: "Give the token the api scope and the Maintainer role on the project.",
    "not-found": "It is gone, or the token's account cannot see it.",
    unavailable: "Try again.",
    rejected: response.status < 400 ? "That redirect is not followed. Connect with GitLab's final address." : "",
  });
}

function reasonIn(body: unknown): string {
  const { message, error, error_description } = errorBody.safeParse(body).data ?? {};
  const reason = message ?? error_description ?? error;
  if (reason === undefined) return "";
  const text = typeof reason === "string" ? reason : JSON.stringify(reason);
  return ` (${shorten(withoutControls(text).replace(/\s+/g, " "), 300)})`;
}

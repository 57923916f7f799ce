import { createRequesterFn, type FormattedResponse, type RequestOptions } from "@gitbeaker/requester-utils";
import { messageOf } from "../../../domain/errors.ts";
import { ForgeError } from "../errors.ts";
import { fetchForge } from "../fetch-forge.ts";
import { failureOf } from "./failure.ts";

const TIMEOUT_MS = 30_000;
const MAX_REDIRECTS = 3;
/** Cannot match inside a string, where quotes are escaped. */
const LONG_ID = /([{,]"(?:\w+_)?id":)(\d{16,})/g;

/** Sends each request once. Gitbeaker's own requester sleeps and sends again after a 429 or a 502, writes too. */
export const requesterFn = createRequesterFn(async (_resource, options) => options, send);

async function send(endpoint: string, options: RequestOptions = {}): Promise<FormattedResponse> {
  const { method = "GET", prefixUrl = "", searchParams = "", headers = {} } = options;
  const url = new URL(`${prefixUrl.replace(/\/$/, "")}/${endpoint}`);
  url.search = searchParams;
  const request = { method, headers, body: options.body ?? null, signal: AbortSignal.timeout(TIMEOUT_MS) };
  const { response, text } = await exchange(url, request).catch((error: unknown) => {
    const cause = messageOf(error);
    throw new ForgeError("unavailable", `Cannot reach GitLab at ${url.origin} (${cause}). Check that it is running.`);
  });
  const token = headers["private-token"];
  if (!response.ok) {
    throw failureOf(`${method} ${url.pathname}`, response, parsed(token ? text.replaceAll(token, "[token]") : text));
  }
  return { body: parsed(text), headers: Object.fromEntries(response.headers), status: response.status };
}

/** GitLab redirects reads of a project that has moved. The token follows only within the same origin. */
async function exchange(url: URL, request: RequestInit, hops = 0): Promise<{ response: Response; text: string }> {
  const response = await fetchForge(url, request);
  const text = await response.text();
  const location = response.status >= 300 && response.status < 400 ? response.headers.get("location") : null;
  const next = location === null ? null : new URL(location, url);
  const follows = next?.origin === url.origin && request.method === "GET" && hops < MAX_REDIRECTS;
  return follows ? exchange(next, request, hops + 1) : { response, text };
}

function parsed(text: string): FormattedResponse["body"] {
  try {
    return JSON.parse(text.replace(LONG_ID, '$1"$2"'));
  } catch {
    return null;
  }
}

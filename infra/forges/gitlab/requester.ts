import { createRequesterFn, type FormattedResponse, type RequestOptions } from "@gitbeaker/requester-utils";
import { messageOf } from "../../../domain/errors.ts";
import { parseJson } from "../../../domain/json.ts";
import { ForgeError } from "../errors.ts";
import { fetchForge } from "../http.ts";
import { classify } from "./errors.ts";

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
  const { response, text } = await exchange(url, request).catch((error: unknown) => {
    const cause = messageOf(error);
    throw new ForgeError("unavailable", `Cannot reach GitLab at ${url.origin} (${cause}). Check that it is running.`);
  });
  const token = headers["private-token"];
  if (!response.ok) {
    throw classify(`${method} ${url.pathname}`, response, parsed(token ? text.replaceAll(token, "[token]") : text));
  }
  return { body: parsed(text), headers: Object.fromEntries(response.headers), status: response.status };
}

/** GitLab redirects only the reads of a project that has moved. */
async function exchange(url: URL, request: RequestInit): Promise<{ response: Response; text: string }> {
  const response = await fetchForge(url, request, request.method === "GET" ? undefined : 0);
  return { response, text: await response.text() };
}

const parsed = (text: string) => (parseJson(text.replace(LONG_ID, '$1"$2"')) ?? null) as FormattedResponse["body"];

import { z } from "zod";
import { ForgeError } from "../errors.ts";

export const SCOPES = "write:repository, write:issue and read:user";

const DEFAULT_WAIT_MS = 60_000;
const Explanation = z.object({ message: z.string() });

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Gitea has no rate limit of its own, but proxies in front of it do. */
function waitOf(headers: Headers): number {
  const value = headers.get("retry-after") ?? "";
  const wait = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return wait > 0 ? wait : DEFAULT_WAIT_MS;
}

/** `call` names the request, and `text` is the answer with no secret left in it. */
export function refusal(call: string, { status, headers }: Response, text: string): ForgeError {
  const reason = Explanation.safeParse(parseJson(text)).data?.message.replace(/\s+/g, " ").slice(0, 300);
  const said = `Gitea answered ${status} to ${call}${reason ? ` (${reason})` : ""}.`;
  if (status === 401) {
    return new ForgeError("credentials", `${said} Give the connection a new token with the scopes ${SCOPES}.`);
  }
  if (status === 403) {
    const fix = reason?.includes("scope")
      ? `Give the connection a token with the scopes ${SCOPES}.`
      : "Make the token's account an Administrator of the repository, under Settings > Collaborators.";
    return new ForgeError("permission", `${said} ${fix}`);
  }
  if (status === 404) {
    return new ForgeError("not-found", `${said} Check that it exists and that the token's account can see it.`);
  }
  if (status === 429) return new ForgeError("rate-limited", `${said} Try again later.`, waitOf(headers));
  if (status >= 500 || status === 408) return new ForgeError("unavailable", `${said} If this lasts, see its log.`);
  return new ForgeError("rejected", said);
}

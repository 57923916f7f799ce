import { z } from "zod";
import { shorten, withoutControls } from "../../../domain/markdown/characters.ts";
import { ForgeError } from "../errors.ts";

const DEFAULT_WAIT_MS = 60_000;
const MIN_WAIT_MS = 1000;

const complaint = z.object({
  message: z.unknown().optional(),
  error: z.string().optional(),
  error_description: z.string().optional(),
});

/** Classifies GitLab's refusal of `call`, a method and a path. */
export function failureOf(call: string, { status, headers }: Response, body: unknown): ForgeError {
  const said = `GitLab answered ${call} with ${status}${reasonIn(body)}.`;
  if (status === 429) return new ForgeError("rate-limited", `${said} Its rate limit is reached.`, waitOf(headers));
  if (status === 401) {
    return new ForgeError("credentials", `${said} The token is wrong, expired or revoked. Connect with a new one.`);
  }
  if (status === 403) {
    return new ForgeError("permission", `${said} Give the token the api scope and the Maintainer role on the project.`);
  }
  if (status === 404) return new ForgeError("not-found", `${said} It is gone, or the token's account cannot see it.`);
  // 409 means that another write holds a lock, or came first.
  if (status >= 500 || status === 408 || status === 409) return new ForgeError("unavailable", `${said} Try again.`);
  if (status < 400) {
    return new ForgeError("rejected", `${said} That redirect is not followed. Connect with GitLab's final address.`);
  }
  return new ForgeError("rejected", said);
}

function reasonIn(body: unknown): string {
  const { message, error, error_description } = complaint.safeParse(body).data ?? {};
  const reason = message ?? error_description ?? error;
  if (reason === undefined) return "";
  const text = typeof reason === "string" ? reason : JSON.stringify(reason);
  return ` (${shorten(withoutControls(text).replace(/\s+/g, " "), 300)})`;
}

function waitOf(headers: Headers): number {
  const waits = [Number(headers.get("retry-after")) * 1000, Number(headers.get("ratelimit-reset")) * 1000 - Date.now()];
  return Math.max(MIN_WAIT_MS, waits.find((wait) => wait > 0) ?? DEFAULT_WAIT_MS);
}

import { RequestError } from "@octokit/request-error";
import { messageOf } from "../../../domain/errors.ts";
import { shorten } from "../../../domain/markdown/characters.ts";
import { errorWithFix, ForgeError } from "../errors.ts";

type Headers = Record<string, string | number | undefined>;

/** GitHub asks for at least this wait when it names none. */
const DEFAULT_WAIT_MS = 60_000;

export const GRANT_PERMISSION =
  "Check that the App is installed on the repository, is not suspended, and has the permissions in docs/reference/forges.md. " +
  "An owner must accept added permissions in the installation's settings.";

export function rateLimited(headers: Headers): ForgeError {
  const untilReset = Number(headers["x-ratelimit-reset"]) * 1000 - Date.now();
  const asked = Number(headers["retry-after"]) * 1000;
  const named = Number.isNaN(asked) && headers["x-ratelimit-remaining"] === "0" ? untilReset : asked;
  const waitMs = Number.isFinite(named) ? Math.max(named, 1000) : DEFAULT_WAIT_MS;
  return new ForgeError("rate-limited", `GitHub's rate limit lifts in ${Math.ceil(waitMs / 1000)} s.`, waitMs);
}

/** `route` is a template such as "GET /repos/{owner}/{repo}", so it holds no secret. */
export function classify(error: unknown, route: string): ForgeError {
  const reason = shorten(messageOf(error), 500);
  if (!(error instanceof RequestError) || !error.response) {
    return new ForgeError("unavailable", `GitHub could not be reached (${reason}). Check its address and the network.`);
  }
  const { status, headers } = error.response;
  const said = `GitHub answered ${status} to ${route}`;
  const isSpent = headers["retry-after"] !== undefined || headers["x-ratelimit-remaining"] === "0";
  if (status === 429 || (status === 403 && (isSpent || /rate limit/i.test(reason)))) return rateLimited(headers);
  if (status === 422 && /submitted too quickly/i.test(reason)) return rateLimited(headers);
  if (status === 401) {
    const fix = "Check the App's id, its private key and this machine's clock.";
    return errorWithFix("credentials", `${said} (${reason}).`, fix);
  }
  if (status === 403) {
    const needed = headers["x-accepted-github-permissions"];
    const needs = needed ? `It needs the permission ${needed}. ` : "";
    return errorWithFix("permission", `${said} (${reason}).`, needs + GRANT_PERMISSION);
  }
  if (status === 404 || status === 410) {
    return errorWithFix("not-found", `${said}.`, "It is gone, or the App is not installed there.");
  }
  if (status >= 500 || status === 408) return new ForgeError("unavailable", `${said}. Try again later.`);
  return new ForgeError("rejected", `${said}: ${reason}`);
}

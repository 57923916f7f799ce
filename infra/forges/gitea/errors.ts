import { z } from "zod";
import { parseJson } from "../../../domain/json.ts";
import { type ForgeError, httpError } from "../errors.ts";

export const SCOPES = "write:repository, write:issue and read:user";

const Explanation = z.object({ message: z.string() });

/** `call` names the request, and `text` is the answer with no secret left in it. */
export function classify(call: string, response: Response, text: string): ForgeError {
  const reason = Explanation.safeParse(parseJson(text)).data?.message.replace(/\s+/g, " ").slice(0, 300);
  return httpError(response, `Gitea answered ${response.status} to ${call}${reason ? ` (${reason})` : ""}.`, {
    credentials: `Give the connection a new token with the scopes ${SCOPES}.`,
    permission: reason?.includes("scope")
      ? `Give the connection a token with the scopes ${SCOPES}.`
      : "Make the token's account an Administrator of the repository, under Settings > Collaborators.",
    "not-found": "Check that it exists and that the token's account can see it.",
    // Gitea has no rate limit of its own, but proxies in front of it do.
    "rate-limited": "Try again later.",
    unavailable: "If this lasts, see its log.",
  });
}

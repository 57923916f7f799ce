import { z } from "zod";
import { shorten, withoutControls } from "../../../domain/markdown/characters.ts";
import { ForgeError, httpError } from "../errors.ts";

const errorBody = z.object({
  message: z.unknown().optional(),
  error: z.string().optional(),
  error_description: z.string().optional(),
});

/** Classifies GitLab's refusal of `call`, a method and a path. */
export function classify(call: string, response: Response, body: unknown): ForgeError {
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

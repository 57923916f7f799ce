import { createHash, createHmac } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { z } from "zod";
import type { ForgeEvent } from "../../../domain/forge-events.ts";
import { isSameSecret } from "../../secrets/same-secret.ts";
import type { WebhookFormat } from "../types.ts";
import { describeComment } from "./recent-comments.ts";
import { Comment, Id, User } from "./shapes.ts";

const PULL_ACTIONS = ["opened", "reopened", "closed", "edited", "synchronized"];

const Numbered = z.object({ number: z.int32().positive() });
const Payload = z.object({ action: z.string(), repository: z.object({ id: Id }), sender: User });
const PullPayload = Payload.extend({ pull_request: Numbered, requested_reviewer: User.nullish() });
const CommentPayload = Payload.extend({ issue: Numbered, comment: Comment });

function header(headers: IncomingHttpHeaders, name: string): string {
  return String(headers[`x-forgejo-${name}`] ?? headers[`x-gitea-${name}`] ?? "");
}

/** A reply in a thread comes this way too, and nothing in the delivery tells it from other comments. */
function commentEvents(payload: unknown): ForgeEvent[] {
  const { data } = CommentPayload.safeParse(payload);
  if (data?.action !== "created") return [];
  const on = { repository: { forgeId: data.repository.id }, number: data.issue.number };
  return [{ type: "comment", ...on, ...describeComment(data.comment) }];
}

function pullEvents(payload: unknown): ForgeEvent[] {
  const { data } = PullPayload.safeParse(payload);
  if (!data) return [];
  const on = { repository: { forgeId: data.repository.id }, number: data.pull_request.number };
  if (data.action === "reviewed") return [{ type: "look-for-comments", ...on }];
  if (data.action === "review_requested" && data.requested_reviewer) {
    return [{ type: "review-requested", ...on, sender: data.sender, reviewer: data.requested_reviewer.login }];
  }
  return PULL_ACTIONS.includes(data.action) ? [{ type: "pull", ...on }] : [];
}

export const webhooks: WebhookFormat = {
  isAuthentic(headers, body, secret) {
    return isSameSecret(header(headers, "signature"), createHmac("sha256", secret).update(body).digest("hex"));
  },

  deliveryId: (headers, body) => header(headers, "delivery") || createHash("sha256").update(body).digest("hex"),

  eventsOf(headers, payload) {
    // The plain event header does not tell a pull request's comments from an issue's.
    const type = header(headers, "event-type");
    if (type === "pull_request_comment") return commentEvents(payload);
    return type.startsWith("pull_request") ? pullEvents(payload) : [];
  },
};

import Router from "@koa/router";
import pLimit from "p-limit";
import { findConnection, webhookSecretOf } from "../../app/connections.ts";
import type { Services } from "../../app/services.ts";
import { startDelivery, storeDelivery } from "../../app/sync/deliveries.ts";
import { Problem } from "../../domain/errors.ts";
import { parsePayload } from "../../infra/forges/http.ts";
import { getAdapter } from "../../infra/forges/registry.ts";
import type { WebhookFormat } from "../../infra/forges/types.ts";
import { notFound } from "../access.ts";
import { readBytes } from "../http/read-body.ts";

const MAX_MIB = 25;
const MAX_KEY = 200;

export function webhookRouter(services: Services): Router {
  /** Workflows start one at a time, after the response, so that a burst of deliveries is accepted first. */
  const starts = pLimit(1);
  /** A connection's forge and webhook secret never change. */
  const senders = new Map<string, { format: WebhookFormat; secret: string }>();

  const start = (id: string) =>
    startDelivery(services, id).catch((err) => {
      starts.clearQueue();
      services.log.warn({ err }, "Deliveries were not started; the sweep will start them");
    });

  async function senderOf(id: string) {
    const known = senders.get(id);
    if (known) return known;
    const connection = await findConnection(services.db, id);
    if (!connection) throw notFound("connection");
    const sender = { format: getAdapter(connection.forge).webhooks, secret: webhookSecretOf(services, connection) };
    senders.set(id, sender);
    return sender;
  }

  return new Router().post("/webhooks/:connection", async (ctx) => {
    const connectionId = String(ctx.params.connection);
    const { format, secret } = await senderOf(connectionId);
    const body = await readBytes(ctx, MAX_MIB);
    if (!format.isAuthentic(ctx.headers, body, secret))
      throw new Problem(401, "bad_signature", "The delivery is not signed with this connection's webhook secret.");
    const key = format.deliveryId(ctx.headers, body).slice(0, MAX_KEY);
    const id = await storeDelivery(services.db, connectionId, key, format.eventsOf(ctx.headers, payloadOf(body)));
    if (id) void starts(start, id);
    ctx.status = 202;
    ctx.body = { accepted: true };
  });
}

function payloadOf(body: Buffer): unknown {
  try {
    return parsePayload(body);
  } catch {
    throw new Problem(
      400,
      "invalid_json",
      "The delivery is not JSON. Set the webhook's content type to application/json.",
    );
  }
}

import { z } from "zod";
import { webhookUrlOf } from "../../app/connections.ts";
import type { Services } from "../../app/services.ts";
import type { ConnectionRow } from "../../infra/db/schema/connections.ts";
import { timeView } from "./common.ts";

export const connectionView = z.object({
  id: z.uuid(),
  forge: z.string(),
  url: z.string(),
  login: z.string().describe("Assay's own account on the forge"),
  webhook_url: z.string(),
  sign_in_url: z.string().nullable(),
  last_delivery_at: timeView.nullable(),
  created_at: timeView,
});

export const manifestFormView = z.object({
  action: z.string().describe("Where a browser posts the form"),
  manifest: z.string().describe("The value of the form's one field, named manifest"),
});

export function signInUrlOf({ config }: Services, connectionId: string): string {
  return `${config.publicUrl}/login/github/${connectionId}`;
}

export function showConnection(
  services: Services,
  { connection, lastDeliveryAt }: { connection: ConnectionRow; lastDeliveryAt: Date | null },
): z.infer<typeof connectionView> {
  const { id, forge, url, login, sealedOauth, createdAt } = connection;
  return {
    id,
    forge,
    url,
    login,
    webhook_url: webhookUrlOf(services, id),
    sign_in_url: sealedOauth && signInUrlOf(services, id),
    last_delivery_at: lastDeliveryAt?.toISOString() ?? null,
    created_at: createdAt.toISOString(),
  };
}

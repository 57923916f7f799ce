import type { Services } from "../app/services.ts";
import { createObeyCommands } from "./commands/obey-commands.ts";
import { createActOnDelivery } from "./deliveries/act-on-delivery.ts";
import { createPublish } from "./publish/publish.ts";
import { createForgeSweep } from "./sweep/forge-sweep.ts";

export function createForgeActivities(services: Services) {
  return {
    ...createForgeSweep(services),
    actOnDelivery: createActOnDelivery(services),
    obeyCommands: createObeyCommands(services),
    publish: createPublish(services),
  };
}

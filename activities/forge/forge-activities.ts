import type { Services } from "../../infra/services.ts";
import { createActOnDelivery } from "./act-on-delivery.ts";
import { createForgeSweep } from "./forge-sweep.ts";
import { createObeyCommands } from "./obey-commands.ts";
import { createPublish } from "./publish.ts";

export function createForgeActivities(services: Services) {
  return {
    ...createForgeSweep(services),
    actOnDelivery: createActOnDelivery(services),
    obeyCommands: createObeyCommands(services),
    publish: createPublish(services),
  };
}

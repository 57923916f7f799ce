import type { Services } from "../../app/services.ts";
import { startDelivery } from "../../app/sync/deliveries.ts";

/** Starts stored deliveries' workflows one at a time, after their answers, so that a burst is accepted first. */
export class DeliveryStarter {
  private waiting: string[] = [];

  constructor(private readonly services: Services) {}

  add(id: string): void {
    if (this.waiting.push(id) === 1) void this.drain();
  }

  private async drain(): Promise<void> {
    try {
      for (const id of this.waiting) await startDelivery(this.services, id);
    } catch (err) {
      this.services.log.warn({ err }, "Deliveries were not started; the sweep will start them");
    }
    this.waiting = [];
  }
}

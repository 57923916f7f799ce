import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";

/** How long one item may keep its slot before it goes on in the background. */
const SLOT_MS = 2000;

/**
 * Works through what a sweep must read, so that nothing slow holds up the rest. An item that takes long goes on in the
 * background, and is read once more if sweeps ask for it meanwhile. So its work must be safe to lose, and must not reject.
 */
export class SweepLanes {
  /** By id, what is queued or under way, each with the work that it has yet to begin. */
  private readonly active = new Map<string, (() => Promise<void>) | null>();

  constructor(private readonly slotMs = SLOT_MS) {}

  async run<T extends { id: string }>(
    items: T[],
    concurrency: number,
    work: (item: T) => Promise<void>,
  ): Promise<void> {
    const idle = items.filter(({ id }) => !this.active.has(id));
    for (const item of items) this.active.set(item.id, () => work(item));
    await pLimit(concurrency).map(idle, ({ id }) =>
      Promise.race([this.drain(id), sleep(this.slotMs, null, { ref: false })]),
    );
  }

  private async drain(id: string): Promise<void> {
    for (let work = this.active.get(id); work; work = this.active.get(id)) {
      this.active.set(id, null);
      await work();
    }
    this.active.delete(id);
  }
}

import { setTimeout as sleep } from "node:timers/promises";

/** How long one item may keep a lane to itself. */
const PATIENCE_MS = 2000;

/**
 * Works through what a sweep must read, so that nothing slow holds up the rest. An item that takes long goes on in the
 * background, and is read once more if sweeps ask for it meanwhile. So its work must be safe to lose, and must not reject.
 */
export class SweepLanes {
  /** What is queued or under way, each with the work that it has yet to begin. */
  private readonly taken = new Map<string, (() => Promise<void>) | null>();

  constructor(private readonly patienceMs = PATIENCE_MS) {}

  async run<T extends { id: string }>(items: T[], lanes: number, work: (item: T) => Promise<void>): Promise<void> {
    const queue = items.filter(({ id }) => !this.taken.has(id)).values();
    for (const item of items) this.taken.set(item.id, () => work(item));
    const lane = async () => {
      for (const { id } of queue) await Promise.race([this.drain(id), sleep(this.patienceMs, null, { ref: false })]);
    };
    await Promise.all(Array.from({ length: lanes }, lane));
  }

  private async drain(id: string): Promise<void> {
    for (let work = this.taken.get(id); work; work = this.taken.get(id)) {
      this.taken.set(id, null);
      await work();
    }
    this.taken.delete(id);
  }
}

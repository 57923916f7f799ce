import pLimit, { type LimitFunction } from "p-limit";

/** Runs jobs that share a key one after another. */
export class KeyedQueue {
  private readonly queues = new Map<string, LimitFunction>();

  run<T>(key: string, job: () => Promise<T>): Promise<T> {
    const queue = this.queues.get(key) ?? pLimit(1);
    this.queues.set(key, queue);
    return queue(job).finally(() => queue.activeCount + queue.pendingCount === 0 && this.queues.delete(key));
  }
}

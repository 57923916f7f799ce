/** Runs jobs that share a key one after another. */
export class KeyedQueue {
  private readonly tails = new Map<string, Promise<unknown>>();

  run<T>(key: string, job: () => Promise<T>): Promise<T> {
    const result = (this.tails.get(key) ?? Promise.resolve()).then(job);
    const forget = (): boolean => this.tails.get(key) === tail && this.tails.delete(key);
    const tail = result.then(forget, forget);
    this.tails.set(key, tail);
    return result;
  }
}

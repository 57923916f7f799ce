import { setTimeout as sleep } from "node:timers/promises";

/** All that was said, each line after its time on the clock, as in Assay's own logs. */
export const said: string[] = [];

export function say(line: string): void {
  said.push(`${new Date().toISOString()} ${line}\n`);
  process.stderr.write(`${process.uptime().toFixed(0).padStart(4)} s  ${line}\n`);
}

/** Returns what `look` found, or its last answer once the time is up. */
export async function waitAtMost<T>(ms: number, look: () => T | Promise<T>, everyMs: number): Promise<T> {
  for (const deadline = Date.now() + ms; ; await sleep(everyMs)) {
    const found = await look();
    if (found || Date.now() >= deadline) return found;
  }
}

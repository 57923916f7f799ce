import { startRelay } from "./relay.ts";

/** Of each ten deliveries from a forge, which are lost and which come twice. Both are early, so a short run has them. */
const CYCLE = 10;
const LOST = [2];
const DOUBLED = [1, 5];
/** By then later events have overtaken it. */
const REPEAT_AFTER_MS = 4000;

/** Assay's public address, at which webhooks are lost and doubled. */
export async function startWebhookRelay(apiPort: number, log: string) {
  const counts = new Map<string, { sent: number; lost: number; doubled: number }>();
  /** By the path of a connection's webhook. */
  const countsOf = (path: string) => counts.get(path) ?? counts.set(path, { sent: 0, lost: 0, doubled: 0 }).get(path);

  const relay = await startRelay(apiPort, log, async ({ url }, forward) => {
    const count = countsOf(url);
    const place = ++count.sent % CYCLE;
    if (LOST.includes(place)) {
      count.lost++;
      return { status: 502, fault: "lost" };
    }
    const answer = await forward();
    if (!DOUBLED.includes(place)) return answer;
    count.doubled++;
    setTimeout(forward, REPEAT_AFTER_MS);
    return { ...answer, fault: "doubled" };
  });
  return { ...relay, countsOf };
}

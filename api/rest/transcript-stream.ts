import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "koa";
import { z } from "zod";
import type { Services } from "../../app/services.ts";
import { Problem } from "../../domain/errors.ts";
import type { Authenticator } from "../http/authenticator.ts";
import { EVENT_STREAM } from "../http/listener.ts";
import { parse } from "../input.ts";
import { pollTask } from "../use-cases/tasks.ts";
import { numeral } from "./route.ts";

const MAX_STREAMS = 10;
const POLL_MS = 500;
/** A proxy in front drops a connection that stays silent. */
const MAX_SILENCE_MS = 15_000;

const entryId = z.string().regex(/^\d{0,15}$/, "must be the `id` of a transcript entry");

export const TRANSCRIPT_STREAM = {
  path: "/repos/{owner}/{repo}/tasks/{number}/transcript/stream",
  params: z.object({ owner: z.string(), repo: z.string(), number: numeral }),
  query: z.object({ after: entryId.optional().describe("An entry's `id`. Last-Event-ID overrides it.") }),
  summary: "Follow a task live, as `transcript`, `task` and `end` events",
};

type Poll = (after: number) => ReturnType<typeof pollTask>;

const event = (name: string, data: unknown) => `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`;

async function* events(poll: Poll, start: number, signal: AbortSignal): AsyncGenerator<string> {
  let after = start;
  let lastState = "";
  let lastSentAt = Date.now();
  for (;;) {
    const { task, entries, hasMore, hasEnded } = await poll(after);
    const state = event("task", task);
    const pending = entries.map((entry) => `id: ${entry.id}\n${event("transcript", entry)}`);
    if (state !== lastState) pending.push(state);
    if (hasEnded) pending.push(event("end", { reason: "finished" }));
    if (pending.length > 0 || Date.now() - lastSentAt > MAX_SILENCE_MS) {
      yield pending.join("") || ":\n\n";
      lastSentAt = Date.now();
    }
    if (hasEnded) return;
    lastState = state;
    after = entries.at(-1)?.id ?? after;
    if (!hasMore) await sleep(POLL_MS, undefined, { signal });
  }
}

/** After a fault it closes without an `end`, so that the client connects again. */
async function send({ log }: Services, ctx: Context, poll: Poll, after: number): Promise<void> {
  const gone = new AbortController();
  const { signal } = gone;
  ctx.res.once("close", () => gone.abort());
  if (!ctx.writable) return;
  try {
    for await (const text of events(poll, after, signal))
      if (!ctx.res.write(text)) await once(ctx.res, "drain", { signal });
  } catch (err) {
    if (err instanceof Problem && err.status < 500) ctx.res.write(event("end", { reason: "access_ended" }));
    else if (!signal.aborted) log.error({ err }, "A live transcript failed");
  }
}

export function transcriptStream(services: Services, auth: Authenticator) {
  const open = new Set<{ userId: string }>();
  return async (ctx: Context): Promise<void> => {
    const caller = await auth.authenticate(ctx);
    const ref = TRANSCRIPT_STREAM.params.parse(ctx.params);
    await pollTask(services, caller, { ...ref, after: Number.MAX_SAFE_INTEGER });
    const { after = "" } = parse(TRANSCRIPT_STREAM.query, { after: ctx.get("Last-Event-ID") || ctx.query.after });
    const stream = { userId: caller.user.id };
    if ([...open].filter(({ userId }) => userId === stream.userId).length >= MAX_STREAMS) {
      const message = `You have ${MAX_STREAMS} live transcripts open, which is the limit. Close one.`;
      throw new Problem(429, "too_many_streams", message, { retry_after: 5 });
    }
    ctx.status = 200;
    // The second header keeps nginx from holding events back.
    ctx.set({ "Content-Type": EVENT_STREAM, "X-Accel-Buffering": "no" });
    ctx.respond = false;
    open.add(stream);
    const poll: Poll = async (from) => pollTask(services, await auth.reauthenticate(ctx), { ...ref, after: from });
    if (ctx.method === "GET") await send(services, ctx, poll, Number(after));
    open.delete(stream);
    ctx.res.end();
  };
}

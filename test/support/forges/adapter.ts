import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parsePayload } from "../../../infra/forges/http.ts";
import { getAdapter } from "../../../infra/forges/registry.ts";
import type { InlineComment, ReviewPost } from "../../../infra/forges/types.ts";
import type { ForgeWorld } from "./world.ts";

export const WEBHOOK_SECRET = "a secret for webhooks";

const WAIT_LIMIT_MS = 60_000;

/** Polls until `look` finds something. */
export async function eventually<T>(what: string, look: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + WAIT_LIMIT_MS; Date.now() < deadline; await sleep(25)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

async function startReceiver() {
  const deliveries: { headers: IncomingHttpHeaders; body: Buffer }[] = [];
  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => null);
    if (body) deliveries.push({ headers: request.headers, body });
    response.end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => server.close().closeAllConnections();
  return { deliveries, close, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/webhooks/1` };
}

/** Connects the world's adapter to a new repository, and collects that repository's deliveries. */
export async function attachAdapter(world: ForgeWorld) {
  const { connect, webhooks } = getAdapter(world.kind);
  const connection = connect(world.url, world.credentials);
  const repository = await world.addRepository();
  const hosted = await connection.findRepository({ owner: repository.owner, name: repository.name });
  if (!hosted) throw new Error("The adapter does not find the world's repository");
  const receiver = await startReceiver();
  world.faults?.setWebhook?.(receiver.url, WEBHOOK_SECRET);
  const events = () =>
    receiver.deliveries.flatMap(({ headers, body }) => webhooks.eventsOf(headers, parsePayload(body)));
  const forge = connection.forgeOf(hosted);
  return { world, connect, connection, webhooks, repository, hosted, forge, receiver, events };
}

export function inlineComment(key: string, place: Partial<InlineComment> & { path: string; line: number }) {
  const body = `About ${key}`;
  const rest = { oldPath: null, side: "RIGHT", startLine: null, contextOldLine: null } as const;
  return { key, body, plainBody: body, ...rest, ...place } satisfies InlineComment;
}

/** Keeps its claim in memory, as the service does in the database. */
export function reviewPost(key: string, commitSha: string, comments: InlineComment[]): ReviewPost {
  let claimed: string | null = null;
  return {
    key,
    commitSha,
    comments,
    body: (rejected) => `Review ${key}. Not inline: [${rejected.join(", ")}]`,
    async claim(id) {
      claimed ??= id;
      return claimed;
    },
    async unclaim(id) {
      if (claimed === id) claimed = null;
    },
  };
}

// The proxy as a worker makes it for one jail, under caps on requests, tokens and dollars that are never reached.
import { createServer } from "node:net";
import { Budget } from "../../../domain/spend/budget.ts";
import { openDatabase } from "../../../infra/db/database.ts";
import { openGrant } from "../../../infra/db/journal.ts";
import { createProxy } from "../../../infra/proxy/proxy.ts";
import { listen } from "./listen.ts";

const [url, runId, model] = process.argv.slice(2);
const { db } = await openDatabase(process.env.DATABASE_URL);
const grant = new Budget(runId, { requests: 1e9, tokens: 1e12, usd: 1e6 }).grant();
const proxy = createProxy({
  grant,
  journal: await openGrant(db, grant.id, runId),
  upstreams: { openai: { url, key: "sk-made-up-model-key" } },
  models: [model],
  prices: {},
  onStop: console.error,
});
process.on("SIGTERM", () => proxy.close().then(() => process.exit()));
listen(createServer({ noDelay: true }, proxy.accept));

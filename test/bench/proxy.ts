import { openDatabase } from "../../infra/db/database.ts";
import { runUsage } from "../../infra/db/journal.ts";
import { startServiceStack } from "../../infra/stack/service-stack.ts";
import { type Benchmark, median, shared } from "./benchmark.ts";
import { MODEL, ModelLoad } from "./model-load.ts";
import { startPortkey } from "./portkey.ts";
import { built, startNode, stoppingAfter } from "./program.ts";

const RUN = "bench";
const ADDRESS = /(http:\S+)\n/;

/** Each one's median, from samples taken in turn. */
async function medians(loads: ModelLoad[], rounds: number, sample: (load: ModelLoad) => Promise<number>) {
  const samples = loads.map((): number[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, load] of loads.entries()) samples[index].push(await sample(load));
  return samples.map(median);
}

async function checkJournal(databaseUrl: string, answered: number): Promise<void> {
  const { db, close } = await openDatabase(databaseUrl);
  const { requests, tokens } = await runUsage(db, RUN).finally(close);
  if (requests !== answered || tokens !== answered * 1002)
    throw new Error(`${answered} requests were answered, but the journal has ${requests}, of ${tokens} tokens.`);
}

const measure = shared(({ repos }) =>
  stoppingAfter(async (keep) => {
    const { databaseUrl } = await keep(
      startServiceStack(repos.folder(), { postgres: true, temporal: false }, () => {}),
    );
    const start = async (name: string, args: string[] = [], env = {}) =>
      keep(startNode([await built(name), ...args], ADDRESS, env));
    const { found: upstream } = await start("instant-upstream");
    const proxy = await start("metered-proxy", [upstream, RUN, MODEL], { DATABASE_URL: databaseUrl });
    const direct = new ModelLoad(upstream);
    const ours = new ModelLoad(proxy.found, "/openai");
    const bare = new ModelLoad((await start("pass-through", [upstream])).found);
    const portkey = new ModelLoad((await keep(startPortkey())).found, "", {
      "x-portkey-provider": "openai",
      "x-portkey-custom-host": `${upstream}/v1`,
    });

    await medians([ours, portkey, bare], 1, (load) => load.requestsPerSecond(3000));
    const rates = await medians([ours, portkey, bare], 5, (load) => load.requestsPerSecond(1000));
    const waits = await medians([ours, bare, direct], 500, (load) => load.msToFirstByte());
    await Promise.all([direct, ours, bare, portkey].map((load) => load.close()));
    await proxy.stop();
    await checkJournal(databaseUrl, ours.answered);
    return {
      portkey: { measured: rates[0], baseline: rates[1] },
      bare: { measured: rates[0], baseline: rates[2] },
      firstByte: { measured: waits[0] - waits[2], baseline: waits[1] - waits[2] },
    };
  }),
);

const RATE = { what: "the proxy, booking durably", unit: "req/s" } as const;
const BARE = "a bare node:http pass-through";

export const proxyBenchmarks: Benchmark[] = [
  {
    ...RATE,
    name: "proxy_vs_portkey",
    against: "Portkey's gateway",
    target: "at least 4x",
    meetsTarget: ({ measured, baseline }) => measured >= 4 * baseline,
    run: async (context) => (await measure(context)).portkey,
  },
  { ...RATE, name: "proxy_vs_bare", against: BARE, run: async (context) => (await measure(context)).bare },
  {
    name: "proxy_first_byte",
    what: "added to the first streamed byte",
    against: BARE,
    unit: "ms",
    run: async (context) => (await measure(context)).firstByte,
  },
];

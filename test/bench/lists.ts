import { sql } from "drizzle-orm";
import { openDatabase } from "../../infra/db/database.ts";
import { foldRuns } from "../../infra/db/statistics.ts";
import { type ScratchStack, startScratchStack } from "../../infra/stack/scratch-stack.ts";
import { type Benchmark, type Figures, interleaved, shared, timed } from "./benchmark.ts";
import { type Keep, stoppingAfter } from "./program.ts";
import { ADMIN, callerOf, startRole } from "./real-service.ts";
import { AUTHOR, NEWCOMER, seedRuns } from "./seed-runs.ts";

const ROUNDS = 25;
const REPOSITORY = "/repos/acme/shop";
const TOKEN = "made-up-metrics-token";

/** `least` is the number of items without which an answer does not count. */
type Request = (runs: number) => { path: string; least: number; login?: string };

const inRepository =
  (route: string, least = 20) =>
  () => ({ path: REPOSITORY + route, least });

const LISTS: Record<string, Request[]> = {
  tasks: [inRepository("/tasks")],
  tasks_filtered: ["status=cancelled", "kind=answer", "status=failed&kind=fix"].map((filter) =>
    inRepository(`/tasks?${filter}`),
  ),
  pulls: ["", "?state=open", "?state=closed"].map((filter) => inRepository(`/pulls${filter}`)),
  usage: [inRepository("/usage", 29)],
  today: [ADMIN, AUTHOR, NEWCOMER].map((login) => () => ({ path: "/today", login, least: login === AUTHOR ? 20 : 0 })),
  transcript: [(runs) => ({ path: `${REPOSITORY}/tasks/${runs / 2}/transcript`, least: 6 })],
};

/** An API process on a database of its own that holds this many runs. */
async function startSeeded(keep: Keep, stack: ScratchStack, remote: string, runs: number) {
  const server = await openDatabase(stack.databaseUrl);
  await server.db.execute(sql.raw(`create database runs_${runs} template template0`)).finally(server.close);
  const databaseUrl = stack.databaseUrl.replace("/postgres?", `/runs_${runs}?`);
  const env = { ASSAY_HOME: stack.scratchFolder, ASSAY_METRICS_TOKEN: TOKEN };
  const api = await keep(
    startRole("api", { ...env, DATABASE_URL: databaseUrl, TEMPORAL_ADDRESS: stack.temporalAddress }),
  );
  await callerOf(api)("post", "/repos", { owner: "acme", name: "shop", forge: "git", url: remote });
  for (const login of [AUTHOR, NEWCOMER]) await callerOf(api, login)("get", "/user");
  await seedRuns(databaseUrl, runs);
  // What the sweep and autovacuum would have done over those years.
  const { db, close } = await openDatabase(databaseUrl);
  await foldRuns(db, new Date(Date.now() - 3_600_000))
    .then(() => db.execute(sql`vacuum analyze`))
    .finally(close);

  return {
    async list(request: Request) {
      const { path, login, least } = request(runs);
      const { items } = await callerOf(api, login)("get", path);
      if (items.length < least) throw new Error(`${path} listed only ${items.length} items.`);
    },
    async metrics() {
      const text = await (
        await fetch(`${api.found}/metrics`, { headers: { authorization: `Bearer ${TOKEN}` } })
      ).text();
      const counts = [...text.matchAll(/^assay_runs_total\S+ (\d+)$/gm)].map(([, count]) => Number(count));
      if (counts.reduce((sum, count) => sum + count, 0) !== runs)
        throw new Error(`The metrics miss some runs:\n${text}`);
    },
  };
}

const measure = shared(({ repos }) =>
  stoppingAfter(async (keep) => {
    const stack = await keep(startScratchStack(repos.folder(), () => {}));
    const { folder } = repos.withChange({ "a.js": "one\n" }, { "a.js": "two\n" });
    const [small, large] = [
      await startSeeded(keep, stack, folder, 10_000),
      await startSeeded(keep, stack, folder, 100_000),
    ];
    const compare = (ask: (service: typeof small) => Promise<void>) =>
      interleaved(
        ROUNDS,
        () => timed(() => ask(large)),
        () => timed(() => ask(small)),
      );

    const worst: Record<string, Figures> = { metrics: await compare((service) => service.metrics()) };
    for (const [name, requests] of Object.entries(LISTS)) {
      const all: Figures[] = [];
      for (const request of requests) all.push(await compare((service) => service.list(request)));
      [worst[name]] = all.toSorted((a, b) => b.measured / b.baseline - a.measured / a.baseline);
    }
    return worst;
  }),
);

export const listBenchmarks: Benchmark[] = [...Object.keys(LISTS), "metrics"].map((name) => ({
  name: `list_${name}`,
  what: "with 100,000 runs",
  against: "10,000 runs",
  unit: "ms",
  target: "at most 2x",
  meetsTarget: ({ measured, baseline }) => measured <= 2 * baseline,
  run: async (context) => (await measure(context))[name],
}));

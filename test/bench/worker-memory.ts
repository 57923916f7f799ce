import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { startScratchStack } from "../../infra/stack/scratch-stack.ts";
import { procFile } from "../support/command.ts";
import { answer, startProvider } from "../support/provider.ts";
import { type Benchmark, type Context, median, shared } from "./benchmark.ts";
import { fileOf } from "./instant-review.ts";
import { type Keep, stoppingAfter } from "./program.ts";
import { callerOf, startRole } from "./real-service.ts";

const REVIEWS = 1000;
const STEADILY = 8;
const AT_ONCE = 200;
/** Of those, this many are on their way to the model at a time, and the rest wait there. */
const ARRIVING = 50;
const REPOSITORIES = 25;
const STALL_MS = 300_000;

/** Sends the model 50 KB, and finds nothing. */
const COMMAND = `printf '{"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "Go.%50000s"}]}' '' |
curl -sf "$ANTHROPIC_BASE_URL/v1/messages" -H 'anthropic-version: 2023-06-01' --json @- >/dev/null && echo '${answer()}'`;

const megabytes = (pid: number, field: "VmRSS" | "VmHWM") =>
  (Number(new RegExp(`${field}:\\s+(\\d+)`).exec(procFile(pid, "status"))[1]) * 1024) / 1e6;

/** Answers at once until `gather` is called, and from then on only when that many requests wait. */
async function startGatheringModel() {
  let [wanted, waiting] = [1, []];
  const provider = await startProvider({
    script: () =>
      new Promise((resolve) => {
        provider.requests.length = 0;
        if (waiting.push(resolve) >= wanted) for (const release of waiting.splice(0)) release({ text: "Done." });
      }),
  });
  const gather = (count: number) => {
    wanted = count;
  };
  return { url: provider.url, gather, stop: provider.close };
}

/** Returns a function that opens one more pull request. They take the repositories in turn. */
async function enroll({ repos }: Context, call: ReturnType<typeof callerOf>) {
  const git = repos.create();
  git.commit({ "REVIEW.md": "Check the sums.\n" });
  for (let branch = 0; branch < (REVIEWS + AT_ONCE) / REPOSITORIES; branch++) {
    git.branch(`work-${branch}`, "main");
    git.commit({ "values.js": fileOf(branch) });
  }
  await call("put", "/user/model-keys/anthropic", { key: "made-up-model-key", accept_terms: true });
  for (let index = 0; index < REPOSITORIES; index++) {
    await call("post", "/repos", { owner: "acme", name: `shop${index}`, forge: "git", url: git.folder });
    const settings = { runtime: "custom", command: COMMAND, verify: false, analyzers: false, accept_terms: true };
    await call("put", `/repos/acme/shop${index}/settings`, settings);
  }
  return (number: number) => {
    const pull = { title: "Values", head: `work-${Math.floor(number / REPOSITORIES)}`, base: "main" };
    return call("post", `/repos/acme/shop${number % REPOSITORIES}/pulls`, pull);
  };
}

async function startCounter(databaseUrl: string) {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  let [last, lastAt] = [0, Date.now()];
  async function progress(): Promise<{ ready: number; booked: number }> {
    const { rows } = await client.query(
      `select count(*) filter (where state = 'ready')::int as ready, max(failure::text) as failure,
        (select count(*)::int from bookings) as booked from runs`,
    );
    const [{ ready, booked, failure }] = rows;
    if (failure) throw new Error(`A review failed: ${failure}`);
    if (ready + booked > last) [last, lastAt] = [ready + booked, Date.now()];
    if (Date.now() - lastAt > STALL_MS)
      throw new Error(`The worker stalled after ${booked} model requests and ${ready} reviews.`);
    return { ready, booked };
  }
  /** With one request to a review, the requests that waited at the model together were of as many running jails. */
  async function checkPassed(total: number): Promise<void> {
    const { rows } = await client.query(
      `select (select count(*)::int from checks where "check" ->> 'conclusion' = 'success') as passed,
        (select count(*)::int from bookings) as booked`,
    );
    const [{ passed, booked }] = rows;
    if (passed !== total || booked !== total)
      throw new Error(`Of ${total} reviews, ${passed} passed, with ${booked} model requests.`);
  }
  return { progress, checkPassed, stop: () => client.end() };
}

async function watchWorker(context: Context, keep: Keep) {
  const stack = await keep(startScratchStack(context.repos.folder(), () => {}));
  const model = await keep(startGatheringModel());
  const env = {
    ASSAY_HOME: stack.scratchFolder,
    ASSAY_MAX_JAILS: String(AT_ONCE),
    ASSAY_UPSTREAM_ANTHROPIC: model.url,
    DATABASE_URL: stack.databaseUrl,
    TEMPORAL_ADDRESS: stack.temporalAddress,
  };
  const api = await keep(startRole("api", env));
  const { pid } = await keep(startRole("worker", env));
  const idle = megabytes(pid, "VmRSS");
  const open = await enroll(context, callerOf(api));
  const { progress, checkPassed } = await keep(startCounter(stack.databaseUrl));
  const samples: { done: number; size: number }[] = [];
  let opened = 0;

  /** Keeps `ahead` pull requests open that have not reached `stage`, until `total` reviews have ended. */
  async function reviewUpTo(total: number, ahead: number, stage: "ready" | "booked"): Promise<void> {
    for (let now = await progress(); now.ready < total; now = await progress()) {
      samples.push({ done: now.ready, size: megabytes(pid, "VmRSS") });
      const room = Math.min(total, now[stage] + ahead) - opened;
      await Promise.all([sleep(250), ...Array.from({ length: room }, () => open(opened++))]);
    }
  }
  const sizeInFifth = (fifth: number) =>
    median(samples.filter(({ done }) => Math.ceil((done * 5) / REVIEWS) === fifth).map(({ size }) => size));

  await reviewUpTo(REVIEWS, STEADILY, "ready");
  const drift = { measured: sizeInFifth(5), baseline: sizeInFifth(2) };
  model.gather(AT_ONCE);
  await reviewUpTo(REVIEWS + AT_ONCE, ARRIVING, "booked");
  await checkPassed(REVIEWS + AT_ONCE);
  return { drift, peak: { measured: megabytes(pid, "VmHWM"), baseline: idle } };
}

const measure = shared((context) => stoppingAfter((keep) => watchWorker(context, keep)));

export const workerBenchmarks: Benchmark[] = [
  {
    name: "worker_memory",
    what: `a worker's peak, ${AT_ONCE} reviews at once`,
    against: "the worker at its start",
    unit: "MB",
    target: "under 1,000 MB",
    meetsTarget: ({ measured }) => measured < 1000,
    run: async (context) => (await measure(context)).peak,
  },
  {
    name: "worker_memory_drift",
    what: "a worker during reviews 801 to 1,000",
    against: "reviews 201 to 400",
    unit: "MB",
    target: "at most 1.1x",
    meetsTarget: ({ measured, baseline }) => measured <= 1.1 * baseline,
    run: async (context) => (await measure(context)).drift,
  },
];

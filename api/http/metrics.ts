import { Counter, Gauge, type Histogram, Registry } from "prom-client";
import type { Services } from "../../app/services.ts";
import { isActive, RUN_STATES, TASK_KINDS } from "../../domain/run.ts";
import { jailQueueOf } from "../../infra/config/config.ts";
import { countRepositoriesWithProblem, DURATION_BOUNDS, listRefusals, runTotals } from "../../infra/db/statistics.ts";
import { addDiskMetrics, isDatabaseUp } from "./monitoring.ts";

type Totals = Awaited<ReturnType<typeof runTotals>>;

const TEMPORAL_LIMIT_MS = 3000;
const ACTIVITY_QUEUE = 2;

/** Null when PostgreSQL cannot give them, which is when the other metrics matter most. */
async function readStored(services: Services) {
  const { db, log } = services;
  if (!(await isDatabaseUp(services))) return null;
  return Promise.all([runTotals(db), listRefusals(db), countRepositoriesWithProblem(db)]).catch((err) => {
    log.warn({ err }, "The metrics could not be read from the database");
    return null;
  });
}

/** Read from PostgreSQL and Temporal, so that any API process reports on all workers, and a restart loses no count. */
async function collect(services: Services): Promise<Registry> {
  const [stored, queue] = await Promise.all([readStored(services), jailQueue(services)]);
  const registry = new Registry();
  const named = (name: string, help: string, labelNames: string[]) => ({
    name: `assay_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const counter = (name: string, help: string, ...labels: string[]) => new Counter(named(name, help, labels));
  const gauge = (name: string, help: string, ...labels: string[]) => new Gauge(named(name, help, labels));

  addDiskMetrics(registry, services.config.home);
  gauge("database_up", "Whether PostgreSQL answered").set(Number(stored !== null));
  gauge("temporal_up", "Whether Temporal answered").set(Number(queue !== null));
  if (queue) {
    gauge("jail_queue_length", "Jails that wait for a worker").set(queue.length);
    gauge("jail_queue_age_seconds", "How long the first of them has waited").set(queue.seconds);
  }
  if (!stored) return registry;

  const [totals, refusals, withProblem] = stored;
  const ended = counter("runs_total", "Runs that have ended", "kind", "state");
  const active = gauge("runs_active", "Runs under way", "kind", "state");
  const age = gauge("oldest_run_age_seconds", "Age of the oldest run in this state", "kind", "state");
  const requests = counter("model_requests_total", "Model requests of concluded runs", "kind");
  const tokens = counter("tokens_total", "Tokens charged to concluded runs", "kind");
  const dollars = counter("spend_usd_total", "Dollars charged to concluded runs whose price is known", "kind");
  for (const labels of TASK_KINDS.flatMap((kind) => RUN_STATES.map((state) => ({ kind, state })))) {
    const { kind, state } = labels;
    const row = totals.find((each) => each.kind === kind && each.state === state);
    if (isActive(state)) {
      active.set(labels, row?.runs ?? 0);
      age.set(labels, row?.oldestSeconds ?? 0);
    } else ended.inc(labels, row?.runs ?? 0);
    requests.inc({ kind }, row?.requests ?? 0);
    tokens.inc({ kind }, row?.tokens ?? 0);
    dollars.inc({ kind }, row?.usd ?? 0);
  }
  registry.registerMetric(durations(totals));
  const refused = counter("refusals_total", "Runs that were refused", "cause");
  for (const { cause, count } of refusals) refused.inc({ cause }, count);
  gauge("repositories_with_problem", "Repositories whose forge cannot be used").set(withProblem);
  return registry;
}

/** The library's histogram takes only single observations, so this one gives the registry its counts directly. */
function durations(totals: Totals): Histogram {
  const name = "assay_run_duration_seconds";
  const values = TASK_KINDS.flatMap((kind) => {
    const rows = totals.filter((row) => row.kind === kind && !isActive(row.state));
    const sum = (of: (row: Totals[number]) => number) => rows.reduce((all, row) => all + of(row), 0);
    const value = (suffix: string, amount: number, labels = {}) => ({
      metricName: `${name}_${suffix}`,
      labels: { kind, ...labels },
      value: amount,
    });
    const within = (index: number) => sum((row) => row.within[index] ?? 0);
    const [runs, seconds] = [sum((row) => row.runs), sum((row) => row.seconds)];
    return [
      ...DURATION_BOUNDS.map((le, index) => value("bucket", within(index), { le })),
      value("bucket", runs, { le: "+Inf" }),
      value("sum", seconds),
      value("count", runs),
    ];
  });
  const metric = { name, help: "From admission to the end of a run", type: "histogram", values };
  return { ...metric, get: async () => metric } as unknown as Histogram;
}

async function jailQueue({ temporal, config }: Services): Promise<{ length: number; seconds: number } | null> {
  const request = {
    namespace: temporal.options.namespace,
    taskQueue: { name: jailQueueOf(config) },
    taskQueueType: ACTIVITY_QUEUE,
    reportStats: true,
  };
  return temporal
    .withDeadline(Date.now() + TEMPORAL_LIMIT_MS, () => temporal.workflowService.describeTaskQueue(request))
    .then(({ stats }) => ({
      length: Number(stats?.approximateBacklogCount ?? 0),
      seconds: Number(stats?.approximateBacklogAge?.seconds ?? 0),
    }))
    .catch(() => null);
}

/** Scrapes that overlap share one reading, so that a flood of them holds one database query at a time. */
export function metricsReader(services: Services): () => Promise<Registry> {
  let reading: Promise<Registry> | null = null;
  return () => {
    reading ??= collect(services).finally(() => {
      reading = null;
    });
    return reading;
  };
}

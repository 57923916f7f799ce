import type { Cluster } from "./cluster.ts";
import { environmentFiles } from "./environment.ts";
import type { Forge } from "./forges.ts";
import { AGENT, MODEL, PRICE, RIGHT } from "./model.ts";
import type { Plan } from "./plan.ts";
import { waitAtMost } from "./progress.ts";

/** Where it is about noon, so that no day ends during the run. */
function middayZone(): string {
  const behind = new Date().getUTCHours() - 12;
  return `Etc/GMT${behind < 0 ? "" : "+"}${behind}`;
}

const COMMON = {
  ...{ runtime: "custom", command: AGENT, provider: "anthropic", model: MODEL, prices: { [MODEL]: PRICE } },
  ...{ verify: false, analyzers: false, time_zone: middayZone(), daily_limit: 1000, usd_per_day: 10_000 },
  ...{ requests_per_review: 10, tokens_per_review: 2_000_000, usd_per_review: 5 },
};
/** With this time limit a proof may take five minutes, which outlasts any wait at a gate. */
const RUNS_CODE = { environment: "auto", verify: true, minutes_per_review: 75 };
/** The least that can be set. The other caps are out of its way. */
const TOKEN_CAP = { tokens_per_review: 100_000, requests_per_review: 100, usd_per_review: 50 };

/**
 * Each round has one repository for each. The first three have no daily limit, so every forge gets one such.
 * The limits of the others run out part of the way through their `pulls`.
 */
const POLICIES = {
  proofs: () => ({ ...RUNS_CODE, block_on: "reproduced" }),
  testedFixes: () => ({ ...RUNS_CODE, autofix: true }),
  tokenCap: () => ({ ...TOKEN_CAP, autofix: true }),
  dailyRuns: (pulls: number) => ({ autofix: true, daily_limit: Math.floor(pulls * 0.8) }),
  dailyDollars: (pulls: number) => ({ usd_per_review: 0.65, usd_per_day: 0.65 + pulls * 0.12 }),
};
export type Policy = keyof typeof POLICIES;

/** A round's pull requests go to its repositories in this order, over and over. */
const DEAL: Policy[] = [
  "proofs",
  "testedFixes",
  "dailyRuns",
  "dailyDollars",
  "tokenCap",
  "testedFixes",
  "dailyRuns",
  "dailyDollars",
];
export const dealTo = (index: number) => DEAL[index % DEAL.length];

async function accepted(request: ReturnType<Cluster["admin"]["get"]>) {
  const { status, body } = await request;
  if (status >= 300) throw new Error(`The API answered ${status}: ${JSON.stringify(body)}`);
  return body;
}

/** A round starts while the servers may still be getting over the last one. */
async function outlastingFaults(send: () => ReturnType<Cluster["admin"]["get"]>) {
  const tryOnce = async () => {
    const answer = await send().catch(() => null);
    return answer?.status < 500 && answer;
  };
  return (await waitAtMost(60_000, tryOnce, 1000)) || send();
}

async function connect({ admin }: Cluster, forge: Forge): Promise<string> {
  const { kind, credentials, faults } = forge.world;
  const { token, appId: app_id, privateKey: private_key } = credentials;
  const input = { forge: kind, url: forge.url, token, app_id, private_key, webhook_secret: "made-up secret" };
  const { id, webhook_url } = await accepted(admin.post("/connections", input));
  faults?.setWebhook?.(webhook_url, input.webhook_secret);
  forge.webhookPath = new URL(webhook_url).pathname;
  return id;
}

async function addProject({ admin, gates }: Cluster, forge: Forge, connection: string, policy: Policy, pulls: number) {
  const repository = await forge.world.addRepository();
  const { owner, name } = repository;
  const path = `/repos/${encodeURIComponent(owner)}/${name}`;
  const settings = { ...COMMON, ...POLICIES[policy](pulls) };
  await repository.push("main", { "gate.sh": gates.script, ...(settings.environment && environmentFiles(RIGHT)) });
  await repository.grant("alice", "write");
  await accepted(admin.post("/repos", { connection, owner, name }));
  // What is open at a repository's first catch-up is not reviewed.
  await accepted(admin.post(`${path}/sync`));
  return {
    ...{ slug: `${owner}/${name}`, forge, repository, policy, settings },
    isLimited: policy.startsWith("daily"),
    /** How many pull requests it has been dealt so far. */
    dealt: 0,
    turnOn: () => accepted(outlastingFaults(() => admin.put(`${path}/settings`, { ...settings, accept_terms: true }))),
    turnOff: () => accepted(admin.put(`${path}/settings`, { enabled: false })),
  };
}

export type Project = Awaited<ReturnType<typeof addProject>>;

/**
 * Connects the forges and adds the repositories of each round, through the API as a person would. From round to round,
 * each policy moves on to the next forge.
 */
export async function setUpProjects(cluster: Cluster, plan: Plan): Promise<Project[][]> {
  const { admin, forges } = cluster;
  await accepted(admin.put("/user/model-keys/anthropic", { key: "sk-made-up-model-key", accept_terms: true }));
  const connections = await Promise.all(forges.map((forge) => connect(cluster, forge)));
  const rounds: Project[][] = [];
  for (let round = 0; round < plan.rounds; round++) {
    const deal = Array.from({ length: plan.pullsIn(round) }, (_, index) => dealTo(index));
    const adding = Object.keys(POLICIES).map((policy: Policy, index) => {
      const at = (plan.seed + round + index) % forges.length;
      const pulls = deal.filter((each) => each === policy).length;
      return addProject(cluster, forges[at], connections[at], policy, pulls);
    });
    rounds.push(await Promise.all(adding));
  }
  return rounds;
}

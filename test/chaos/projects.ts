import type { Cluster } from "./cluster.ts";
import { environmentFiles } from "./environment.ts";
import type { Forge } from "./forges.ts";
import { COMPANY_KEY, RIGHT } from "./model.ts";
import type { Plan } from "./plan.ts";
import { dealTo, POLICIES, type Policy, settingsOf } from "./policies.ts";
import { waitAtMost } from "./progress.ts";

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
  const settings = settingsOf(policy, pulls);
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
  await accepted(admin.put("/instance/model-keys/anthropic", { key: COMPANY_KEY, accept_terms: true }));
  const connections = await Promise.all(forges.map((forge) => connect(cluster, forge)));
  const rounds: Project[][] = [];
  for (let round = 0; round < plan.rounds; round++) {
    const deal = Array.from({ length: plan.pullsIn(round) }, (_, index) => dealTo(index));
    const adding = Object.keys(POLICIES).flatMap((policy: Policy, index) => {
      const at = (plan.seed + round + index) % forges.length;
      const pulls = deal.filter((each) => each === policy).length;
      return pulls === 0 ? [] : addProject(cluster, forges[at], connections[at], policy, pulls);
    });
    rounds.push(await Promise.all(adding));
  }
  return rounds;
}

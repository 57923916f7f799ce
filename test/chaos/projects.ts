import type { Cluster } from "./cluster.ts";
import { environmentFiles } from "./environment.ts";
import { AGENT, MODEL, PRICE, RIGHT } from "./model.ts";

/** Where it is about noon, so that no day ends during the run. */
function middayZone(): string {
  const behind = new Date().getUTCHours() - 12;
  return `Etc/GMT${behind < 0 ? "" : "+"}${behind}`;
}

/** With this time limit a proof may take five minutes, which outlasts any wait at a gate. */
const RUNS_CODE = { environment: "auto", verify: true, minutes_per_review: 75 };

/** One repository for each. The limits run out part of the way through a repository's `pulls`. */
function policies(pulls: number) {
  return [
    { isLimited: false, settings: { ...RUNS_CODE, block_on: "reproduced" } },
    { isLimited: false, settings: { ...RUNS_CODE, autofix: true } },
    { isLimited: true, settings: { autofix: true, daily_limit: Math.floor(pulls * 0.8) } },
    { isLimited: true, settings: { usd_per_review: 0.65, usd_per_day: 0.65 + pulls * 0.12 } },
  ];
}

export const PROJECTS = policies(0).length;

async function accepted(request: ReturnType<Cluster["admin"]["get"]>) {
  const { status, body } = await request;
  if (status >= 300) throw new Error(`Setting up failed with ${status}: ${JSON.stringify(body)}`);
  return body;
}

/** Connects the forge and turns reviews on, through the API as a person would. */
export async function setUpProjects({ admin, forge, gates }: Cluster, pulls: number) {
  await accepted(admin.put("/user/model-keys/anthropic", { key: "sk-made-up-model-key", accept_terms: true }));
  const { appId: app_id, privateKey: private_key } = forge.credentials;
  const app = { forge: "github", url: forge.url, app_id, private_key, webhook_secret: "made-up secret" };
  const connection = await accepted(admin.post("/connections", app));
  forge.faults.setWebhook(connection.webhook_url, app.webhook_secret);

  const projects = [];
  for (const { isLimited, settings: own } of policies(Math.floor(pulls / PROJECTS))) {
    const repository = await forge.addRepository();
    const { owner, name } = repository;
    const settings = {
      ...{ runtime: "custom", command: AGENT, provider: "anthropic", model: MODEL, prices: { [MODEL]: PRICE } },
      ...{ verify: false, analyzers: false, requests_per_review: 10, daily_limit: 1000, time_zone: middayZone() },
      ...own,
    };
    if (settings.environment) await repository.push("main", environmentFiles(gates.script, RIGHT));
    await repository.grant("alice", "write");
    await accepted(admin.post("/repos", { connection: connection.id, owner, name }));
    await accepted(admin.put(`/repos/${owner}/${name}/settings`, { ...settings, accept_terms: true }));
    await accepted(admin.post(`/repos/${owner}/${name}/sync`));
    projects.push({ slug: `${owner}/${name}`, repository, settings, isLimited });
  }
  return projects;
}

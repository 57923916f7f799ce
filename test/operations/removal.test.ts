import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { listen } from "../../api/http/listener.ts";
import { findConnection } from "../../app/connections.ts";
import { ledgerFromDatabase } from "../../app/quota/recover.ts";
import { findToday } from "../../app/quota/workflow.ts";
import { syncInstallations } from "../../app/sync/installations.ts";
import { maintainMirrors } from "../../app/sync/maintain-mirrors.ts";
import { layerKey } from "../../domain/environment/key.ts";
import { findRepositoryByName } from "../../infra/db/lists/repositories.ts";
import { markRemoved } from "../../infra/db/removal.ts";
import { mirrorOf } from "../../infra/git/mirror.ts";
import { connect } from "../e2e/forges/support.ts";
import { agentFor, bodyOf, gated, honestReview, runningIn, says, useService } from "../e2e/life-support.ts";
import { queryOnce } from "../support/database.ts";
import { BareRepository } from "../support/forges/bare-repository.ts";
import { serveGit } from "../support/forges/git-http.ts";
import { startGitHubWorld } from "../support/forges/github.ts";
import { ADMIN, addRepository, eventually } from "../support/service.ts";

const world = useService();
const admin = () => world.service.as(ADMIN);
const rowOf = (name: string, owner = "acme") => findRepositoryByName(world.service.services.db, owner, name);
const query = (statement: string) => queryOnce(world.service.databaseUrl, statement);
const eventsOf = (action: string) =>
  query(`select actor, target, before, after from events where action = '${action}' order by id`);

async function spend() {
  const metrics = await (await fetch(`${world.service.url}/metrics`)).text();
  const { services } = world.service;
  const today = await findToday(services, null, "");
  return {
    page: (await admin().get("/instance/usage")).body.total.known_usd,
    metrics: [...metrics.matchAll(/^assay_spend_usd_total\S+ (\S+)$/gm)].reduce((sum, [, usd]) => sum + Number(usd), 0),
    cap: today.usdSpent,
    reserved: today.usdReserved,
    recovered: (await ledgerFromDatabase(services, null)).usdSpent,
  };
}

test("a removal stops a review and a waiting fix, leaves nothing but the spend, and frees the name", async () => {
  const { services } = world.service;
  const usage = { input: 0, output: 500 };
  const shop = await world.project({}, { review: async (prompt) => ({ text: await honestReview(prompt), usage }) });
  const settings = {
    ...shop.settings,
    fix_approval: true,
    prices: { [shop.name]: { input: 0, output: 500 } },
    accept_terms: true,
  };
  await bodyOf(shop.send("put", "/settings", settings), 200);
  await shop.open();
  await shop.concluded("failure");
  const isDueAtPush = "select due_at >= head_seen_at and due_at < runs.created_at as is from runs, pulls";
  expect(await query(isDueAtPush)).toEqual([{ is: true }]);
  await bodyOf(shop.send("post", "/pulls/1/fixes"), 202);
  await shop.runsReach(2, "waiting");
  // Its answer has the agent ask again, for ever.
  const endless = gated(() => `echo again | { ${agentFor(shop.name)}; }`);
  shop.model.review = endless.script;
  shop.commit({ "b.js": "export {};\n" }, "second", "main");
  await shop.open({ head: "second" });
  await eventually(() => shop.prompts.review.length === 2);

  const { id, slug } = await rowOf(shop.name);
  const layerOf = (owner: string) =>
    join(services.config.home, "environments", layerKey({ owner: [owner], digest: "" }, {}));
  for (const owner of [id, "another"]) mkdirSync(layerOf(owner), { recursive: true });
  const mirror = mirrorOf(services.config.home, id).folder;
  expect([existsSync(mirror), (await runningIn(world.service, slug)).length]).toEqual([true, 5]);
  const { page: usd } = await spend();
  expect(usd).toBeGreaterThan(0.7);

  await bodyOf(shop.send("delete", "", { confirm: "acme/other" }), 422);
  const answers = await Promise.all([
    admin().delete(shop.path),
    admin().delete(shop.path),
    admin().post(`${shop.path}/sync`),
  ]);
  expect(answers.map(({ status }) => status)).toContain(204);
  expect(answers.filter(({ status }) => status >= 500)).toEqual([]);
  endless.open();
  await bodyOf(admin().get(shop.path), 404);
  await eventually(async () => expect(await runningIn(world.service, slug)).toEqual([]));
  await expect(services.temporal.schedule.getHandle(`${slug}/daily-reset`).describe()).rejects.toThrow();
  expect([mirror, layerOf(id), layerOf("another")].map(existsSync)).toEqual([false, false, true]);
  for (const table of [
    "repositories",
    "pulls",
    "runs",
    "run_data",
    "outcomes",
    "transcript",
    "findings",
    "saved_changes",
    "bookings",
  ])
    expect([table, await query(`select from ${table}`)]).toEqual([table, []]);
  const same = expect.closeTo(usd, 6);
  expect(await spend()).toEqual({ page: same, metrics: same, cap: same, recovered: same, reserved: 0 });
  expect(await eventsOf("repository.removed")).toMatchObject([{ actor: ADMIN, target: slug }]);

  shop.model.review = () => says();
  await addRepository(world.service, shop.name, shop.git.folder, shop.settings);
  expect(await shop.list("/tasks")).toEqual([]);
  expect(await shop.open()).toMatchObject({ number: 1 });
  await shop.concluded("success");
  expect(await shop.findings()).toEqual([]);
  expect((await shop.get("/usage")).today).toMatchObject({ runs: 1, usd_spent: 0 });
  expect(shop.prompts.review).toHaveLength(3);
});

test("the sweep finishes a removal that a crash cut short, and each machine deletes its own mirror", async () => {
  const { services } = world.service;
  const shop = await world.project({ trigger: "request" });
  await shop.open();
  const repository = await rowOf(shop.name);
  await eventually(async () => (await runningIn(world.service, repository.slug)).length > 0);
  const otherMachine = { ...services, config: { ...services.config, home: join(services.config.home, "other") } };
  const mirror = mirrorOf(otherMachine.config.home, repository.id);
  await mirror.ensureCreated(shop.tip());

  await markRemoved(services.db, repository);
  await bodyOf(admin().get(shop.path), 404);
  await addRepository(world.service, shop.name, shop.git.folder);
  await services.temporal.schedule.getHandle("sweep").trigger();
  await eventually(async () => expect(await runningIn(world.service, repository.slug)).toEqual([]));
  expect(await query(`select from repositories where id = '${repository.id}'`)).toEqual([]);
  await bodyOf(admin().get(shop.path), 200);
  expect(existsSync(mirror.folder)).toBe(true);
  await maintainMirrors(otherMachine);
  expect(existsSync(mirror.folder)).toBe(false);
});

test("a corrected address is checked, its password is sealed, and its pull requests follow it", async () => {
  const shop = await world.project();
  await shop.open();
  await shop.concluded("failure");
  shop.model.review = () => says({ fixed: ["F1"] });
  const moved = new BareRepository();
  const sha = shop.commit({ "math.js": "export {};\n" });
  shop.git.git("push", "--quiet", "--force", moved.path, "main", "feature");
  shop.git.git("branch", "--force", "feature", "feature~");
  const password = "made-up-password";
  const host = {
    find: () => moved,
    access: (_name, _user, given) => (given === password ? "read" : null),
    pushed() {},
  };
  const listener = await listen({ host: "127.0.0.1", port: 0 });
  listener.serve((request, response) => serveGit(request, response, host));
  const url = `http://127.0.0.1:${listener.port}/shop.git`;
  const as = (credentials: string) => url.replace("//", `//${credentials}@`);
  try {
    for (const wrong of [as("me:wrong"), "relative"])
      expect((await bodyOf(shop.send("patch", "", { url: wrong }), 422)).details).toEqual({ field: "url" });
    expect(await bodyOf(shop.send("patch", "", { url: as(`me:${password}`) }), 200)).toMatchObject({ url });
    await shop.concluded("success", sha);
  } finally {
    await listener.close();
    rmSync(moved.path, { recursive: true });
  }
  const events = await eventsOf("repository.changed");
  expect(events).toMatchObject([
    { actor: ADMIN, before: { url: shop.git.folder }, after: { url, has_credentials: true } },
  ]);
  expect(JSON.stringify([events, await rowOf(shop.name), world.service.logLines])).not.toContain(password);
});

test("a GitHub App's listing brings no removed repository back, and its connection goes only when it is unused", async () => {
  const { services } = world.service;
  const github = await startGitHubWorld();
  try {
    const [removed, left] = [await github.addRepository(), await github.addRepository()];
    const { id, url } = await connect(world.service, github);
    const list = async () => syncInstallations(services, await findConnection(services.db, id));
    const { owner, name } = removed;
    const path = `/repos/${owner}/${name}`;
    await bodyOf(admin().patch(path, { url: "/elsewhere" }), 422);
    const { details } = await bodyOf(admin().delete(`/connections/${id}`), 409);
    expect(details.repositories).toEqual([removed, left].map((each) => `${each.owner}/${each.name}`).sort());

    await bodyOf(admin().delete(path), 204);
    await list();
    await bodyOf(admin().get(path), 404);
    await bodyOf(admin().post("/repos", { connection: id, owner, name }), 201);
    await bodyOf(admin().delete(path), 204);
    for (const isInstalled of [false, true]) {
      await removed.setInstalled(isInstalled);
      await list();
    }
    await bodyOf(admin().delete(path), 204);

    await left.setInstalled(false);
    await list();
    await bodyOf(admin().delete(`/connections/${id}`), 204);
    await bodyOf(admin().delete(`/connections/${id}`), 404);
    expect(await query("select from repositories where forge = 'github' union all select from connections")).toEqual(
      [],
    );
    expect((await eventsOf("repository.removed")).at(-1).target).toBe(`${left.owner}/${left.name}`);
    expect(await eventsOf("connection.removed")).toMatchObject([{ actor: ADMIN, target: url }]);
  } finally {
    await github.close();
  }
});

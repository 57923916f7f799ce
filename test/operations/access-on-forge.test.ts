import { expect, test } from "@jest/globals";
import { eq } from "drizzle-orm";
import { getForgeContext } from "../../app/connections.ts";
import { denialOfRequester } from "../../app/runs/requester.ts";
import { queueCommands } from "../../app/sync/queue-commands.ts";
import { findRepositoryByName } from "../../infra/db/lists/repositories.ts";
import { identities } from "../../infra/db/schema/access.ts";
import { commands } from "../../infra/db/schema/hosted.ts";
import { containing, SETTINGS, untilMatches, useForge } from "../e2e/forges/support.ts";
import { bodyOf, RIGHT } from "../e2e/life-support.ts";
import { startGitHubWorld } from "../support/forges/github.ts";
import { ADMIN, eventually } from "../support/service.ts";

// The forge sends no event when someone loses access.
const on = useForge(startGitHubWorld, { accessMs: 0, catchUpMs: 0 });
const stored = ({ owner, name }) => findRepositoryByName(on.service.services.db, owner, name);

test("a review that waits for the day's limit does not start once its author has lost access", async () => {
  const { repository, path, open, checked, runs } = await on.project({ daily_limit: 1 });
  await checked((await open({ "math.js": RIGHT })).sha, "passed");
  const { sha, number } = await open({ "other.js": RIGHT }, "other");
  await checked(sha, "failed", containing("limit"));
  await repository.grant("alice", null);
  await bodyOf(on.service.as(ADMIN).put(`${path}/settings`, SETTINGS), 200);
  await checked(sha, "failed", "Waiting for a review request");
  expect(await runs(number)).toEqual([]);
});

test("a command counts with the access that its writer has when it is carried out", async () => {
  const { repository, open, runs, replies } = await on.project({ trigger: "request" });
  const { number } = await open();
  const { services } = on.service;
  const context = await getForgeContext(services, await stored(repository));
  const said = (key: string, login: string, command) => ({ key, writtenAt: new Date(), actor: { login }, command });
  await on.service.restartWorker(async () => {
    await queueCommands(services, context, number, [
      said("1", "alice", { name: "review", full: true }),
      said("2", "root", { name: "override", reason: "Trust me" }),
    ]);
    await repository.grant("alice", "read");
    await repository.grant("root", "write");
  });
  await untilMatches(() => replies(number), [containing("Only an admin")]);
  expect(await runs(number)).toEqual([]);

  // The run that a command became asks the forge too, and never an account in Assay that has the same login.
  await bodyOf(
    on.service
      .as(ADMIN)
      .put(`/repos/${repository.owner}/${repository.name}/collaborators/alice`, { permission: "write" }),
    200,
  );
  const rows = await services.db
    .select()
    .from(commands)
    .where(eq(commands.repositoryId, context.repository.id))
    .orderBy(commands.key);
  const denials = await Promise.all(rows.map((row) => denialOfRequester(services, context.repository, row)));
  expect(denials).toMatchObject([{ code: "requester_unavailable" }, null]);
});

test("access lost on GitHub ends a person's shares, their agent's access and their approval of later fixes", async () => {
  const { repository, path, open, get } = await on.project({ trigger: "request", fix_approval: true });
  const { services, as, withToken } = on.service;
  const [admin, alice] = [as(ADMIN), as("alice[github]")];
  const userId = (await alice.get("/user")).body.id;
  const { connection } = await getForgeContext(services, await stored(repository));
  const { number } = await open();
  const subject = on.world.browseAs({ login: "alice" });
  await services.db.insert(identities).values({ issuer: connection.url, subject, login: "alice", userId });
  const fix = (who) =>
    bodyOf(who.post(`${path}/pulls/${number}/fixes`, { instructions: "Mend it", delivery: "pull_request" }), 202);
  await untilMatches(() => admin.get(`${path}/pulls/${number}`), { status: 200 });
  const task = `${path}/tasks/${(await fix(alice)).number}`;
  await bodyOf(alice.put(`${task}/approvals/1`, { approved: true, scope: "pull" }), 200);
  await untilMatches(() => admin.get(task), { body: { state: "ready" } });
  await bodyOf(alice.put(`${task}/permissions`, { user_id: "pal", level: 1 }), 200);
  await bodyOf(admin.put(`${task}/permissions`, { user_id: userId, level: 3 }), 200);
  const agent = withToken((await bodyOf(alice.post("/agents", { login: "alices-bot" }), 201)).token);
  await bodyOf(admin.put(`${path}/collaborators/alices-bot`, { permission: "read", kind: "agent" }), 200);
  const reads = async () =>
    (await Promise.all([alice, as("pal"), agent].map((who) => who.get(task)))).map(({ status }) => status);
  expect(await reads()).toEqual([200, 200, 200]);

  await repository.grant("alice", null);
  expect(await reads()).toEqual([404, 404, 404]);
  const log = await admin.get(`/instance/events?action=access.changed&target=${repository.owner}/${repository.name}`);
  expect(log.body.items.filter(({ after }) => after.login === "alice[github]")).toMatchObject([
    { actor: null, after: { permission: null } },
    { actor: null, after: { permission: "write" } },
  ]);
  const later = await fix(admin);
  await untilMatches(() => get(`/tasks/${later.number}`), { runs: [{ state: "waiting", approval: null }] });
});

test("a newly installed repository gives nothing to a connection's creator who is an instance admin no more", async () => {
  const { admins } = on.service.services.config;
  admins.splice(0, 1, "successor");
  const repository = await on.world.addRepository();
  await eventually(async () => Boolean(await stored(repository)));
  await bodyOf(on.service.as(ADMIN).get(`/repos/${repository.owner}/${repository.name}`), 404);
});

import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, test } from "@jest/globals";
import { Client } from "@temporalio/client";
import { describeConnections } from "../../../cli/describe-connections.ts";
import { connections } from "../../../infra/db/schema/connections.ts";
import { temporalConnection } from "../../../infra/temporal/connection.ts";
import { apiClient } from "../../support/api-client.ts";
import { startGitHubWorld } from "../../support/forges/github.ts";
import { ADMIN, eventually, PROXY_SECRET } from "../../support/service.ts";
import { bodyOf, RIGHT, WRONG } from "../life-support.ts";
import { containing, NOTE, projectOn, SETTINGS, untilMatches, useForge } from "./support.ts";

const on = useForge(startGitHubWorld, { accessMs: 0, catchUpMs: 0 });
const sweep = () => on.service.services.temporal.schedule.getHandle("sweep").trigger("BUFFER_ONE");
const asAdmin = { "x-assay-proxy-secret": PROXY_SECRET, "x-forwarded-email": ADMIN };
const visit = (url, init = {}) => fetch(url, { redirect: "manual", ...init });
const cookiesOf = (response) =>
  response.headers
    .getSetCookie()
    .map((line) => line.split(";")[0])
    .join("; ");

async function deliver(body, { secret = "made-up secret", url = on.connection.webhook_url } = {}) {
  const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  const headers = { "x-github-event": "star", "x-github-delivery": randomUUID(), "x-hub-signature-256": signature };
  return (await fetch(url, { method: "POST", headers, body })).status;
}

test("the receiver refuses what it cannot trust or read, and accepts events that it does not know", async () => {
  expect(await deliver("{}", { secret: "another" })).toBe(401);
  expect(await deliver("payload=%7B%7D")).toBe(400);
  expect(await deliver(Buffer.alloc(25 * 1024 * 1024 + 1))).toBe(413);
  expect(await deliver("{}", { url: `${on.service.url}/webhooks/nobody` })).toBe(404);
  expect(await describeConnections({ DATABASE_URL: on.service.databaseUrl })).toEqual([containing("no delivery yet")]);
  expect(await deliver("{}")).toBe(202);
  expect(await describeConnections({ DATABASE_URL: on.service.databaseUrl })).toEqual([containing("last delivery at")]);
});

test("only instance admins manage connections, and their secrets are sealed", async () => {
  const admin = on.service.as(ADMIN);
  expect((await on.service.as("eve").get("/connections")).status).toBe(403);
  expect((await on.service.as("eve").post("/connections", {})).status).toBe(403);
  const withToken = await bodyOf(admin.post("/connections", { forge: "github", url: on.world.url, token: "x" }), 422);
  expect(withToken.details.field).toBe("app_id");
  const unknown = await bodyOf(
    admin.post("/repos", { connection: on.connection.id, owner: "acme", name: "none" }),
    422,
  );
  expect(unknown.message).toContain("cannot see acme/none");
  const stored = [
    await on.service.services.db.select().from(connections),
    await admin.get("/connections"),
    on.service.logLines,
  ];
  expect(JSON.stringify(stored)).not.toMatch(/PRIVATE KEY|made-up secret/);
});

test("a delivery that is accepted while Temporal and the worker are down is acted on afterwards", async () => {
  const { repository, open, checked, runs } = await on.project({ trigger: "request" });
  const { number, sha } = await open({ "math.js": RIGHT });
  const { services } = on.service;
  const { temporal } = services;
  const dead = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(dead, "listening");
  const connection = temporalConnection({ address: `127.0.0.1:${dead.address().port}` });
  await on.service.restartWorker(async () => {
    services.temporal = new Client({ connection });
    // GitHub is not asked to repeat what was accepted, so only the stored delivery leads to this review.
    await repository.requestReviewer(number, "alice");
    await eventually(() => on.service.logLines.some((line) => line.includes("Deliveries were not started")));
    services.temporal = temporal;
  });
  await connection.close();
  dead.close();
  await sweep();
  await checked(sha, "passed");
  expect(await runs()).toHaveLength(1);
});

test("the sweep finds a pull request and its closing when no delivery came", async () => {
  const { repository, open, checked } = await on.project();
  const release = on.world.faults.holdDeliveries();
  const { number, sha } = await open({ hang: "" });
  await sweep();
  await checked(sha, "pending");
  await repository.editPull(number, { state: "closed" });
  await release("drop");
  await sweep();
  await checked(sha, "failed", containing("closed"));
});

test("the sweep brings back lost clicks and merge groups once, and an override unless it was edited", async () => {
  const { repository, open, checked, runs, replies } = await on.project({ trigger: "request" });
  const { number, sha } = await open({ "math.js": WRONG + NOTE });
  async function whileDown(act) {
    const release = on.world.faults.holdDeliveries();
    const result = await act();
    await release("drop");
    await sweep();
    return result;
  }
  await whileDown(async () => {
    await repository.requestReviewer(number, "alice");
    for (let count = 0; count < 11; count++) await repository.comment(number, "root", `Remark ${count}`);
    repository.editComment((await repository.comments(number))[0].id, "@assay override in another's name");
  });
  await checked(sha, "failed", "1 blocking, 1 not blocking findings");
  await whileDown(async () => repository.resolveThread(number, (await repository.threads(number))[1].id, "alice"));
  await checked(sha, "failed", "1 blocking, 0 not blocking findings");
  await whileDown(() => repository.comment(number, "root", "@assay override a release is due"));
  await checked(sha, "passed", "Overridden by root");
  await checked((await whileDown(() => repository.enqueue(number))).headSha, "passed", "Passed: #1");
  expect(on.world.requests.filter((line) => line.endsWith("/attempts"))).toHaveLength(3);
  expect(await replies(number)).toEqual([
    expect.stringMatching(/^Nothing was done.*edited/),
    expect.stringMatching(/overridden/),
  ]);
  expect(await runs()).toHaveLength(1);
});

test("repositories come with the installation and its defaults, and leaving hides them and stops their runs", async () => {
  const admin = on.service.as(ADMIN);
  await bodyOf(admin.put("/instance/settings", SETTINGS), 200);
  const repository = await on.world.addRepository();
  await repository.grant("alice", "write");
  const path = `/repos/${repository.owner}/${repository.name}`;
  await untilMatches(() => admin.get(path), { body: { enabled: true, forge: "github" } });
  const { open, checked, runs } = await projectOn(on.service, repository, path, {});
  const { sha } = await open({ hang: "" });
  await checked(sha, "pending");

  await repository.setInstalled(false);
  await untilMatches(() => admin.get(path), { status: 404 });
  expect((await admin.get("/repos")).body.items.map(({ name }) => name)).not.toContain(repository.name);
  await repository.setInstalled(true);
  await untilMatches(runs, [{ state: "cancelled" }]);
  await sweep();
  await checked(sha, "failed", containing("the App was removed"));
  const log = await admin.get(`/instance/events?action=repository.changed&target=${path.slice("/repos/".length)}`);
  expect(log.body.items.map(({ after }) => after.installed)).toEqual([true, false]);
});

test("the manifest flow makes a connection, through which people sign in with the access that GitHub gives them", async () => {
  const { url } = on.service;
  const form = await bodyOf(on.service.as(ADMIN).post("/connections/github-manifest", { url: on.world.url }), 200);
  const posted = await visit(form.action, { method: "POST", body: new URLSearchParams({ manifest: form.manifest }) });
  const back = posted.headers.get("location");
  expect((await visit(back)).status).toBe(401);
  expect((await visit(back.replace(/state=[^&]*/, "state=other"), { headers: asAdmin })).status).toBe(403);
  expect((await visit(back, { headers: asAdmin })).headers.get("location")).toContain("/installations/new");
  expect((await visit(back, { headers: asAdmin })).status).toBe(403);
  const connection = (await on.service.as(ADMIN).get("/connections")).body.items.at(-1);

  const repository = await on.world.addRepository();
  const path = `/repos/${repository.owner}/${repository.name}`;
  await untilMatches(() => on.service.as(ADMIN).get(path), { status: 200 });
  await repository.grant("carol", "write");
  await on.service.as("carol").get("/user");
  on.world.browseAs({ login: "carol" });
  async function signIn() {
    const leaving = await visit(connection.sign_in_url);
    const callback = (await visit(leaving.headers.get("location"))).headers.get("location");
    expect((await visit(callback)).status).toBe(403);
    const cookie = cookiesOf(await visit(callback, { headers: { cookie: cookiesOf(leaving) } }));
    return apiClient(url, { cookie });
  }
  const leaving = await visit(connection.sign_in_url);
  const state = new URL(leaving.headers.get("location")).searchParams.get("state");
  const refused = await fetch(`${connection.sign_in_url}/callback?error=access_denied&state=${state}`, {
    headers: { cookie: cookiesOf(leaving), accept: "text/html" },
  });
  expect(await refused.text()).toMatch(/GitHub did not sign you in.*outside collaborator.*assay login/s);
  await on.service.as("olga").get("/user");
  await on.service.as(ADMIN).put(`${path}/collaborators/olga`, { permission: "read" });
  expect((await on.service.as("olga").get(path)).status).toBe(200);

  await signIn();
  const carol = await signIn();
  expect((await carol.get("/user")).body.login).toBe("carol[github]");
  expect((await carol.get("/repos")).body.items).toMatchObject([{ name: repository.name, permission: "write" }]);
  expect((await on.service.as("carol").get(path)).status).toBe(404);
  await repository.grant("carol", null);
  expect((await carol.get(path)).status).toBe(404);
  expect((await carol.get("/repos")).body.items).toEqual([]);
});

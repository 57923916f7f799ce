import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { findRunningServices } from "../../infra/stack/service-stack.ts";
import { agentFor, honestReview, projectIn, RIGHT, writes } from "../e2e/life-support.ts";
import { apiClient } from "../support/api-client.ts";
import { startAssay } from "../support/command.ts";
import { queryOnce } from "../support/database.ts";
import { startProvider } from "../support/provider.ts";
import { repositories } from "../support/repository.ts";
import { ADMIN, MODEL_KEY, PROXY_SECRET } from "../support/service.ts";
import { giveToOtherUser, OTHER_USER, programForOtherUser } from "./other-user.ts";

const folders = repositories();
const cleanUps = [];
afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
  folders.remove();
});

/** Each round moves a unit between two tables in one transaction, and makes PostgreSQL start a new file of its log. */
const ROUND = `begin; update debit set n = n - 1; update credit set n = n + 1; commit;
  select pg_switch_wal(); checkpoint`;

test("a running home is backed up, another user restores it and rotates the key, and a waiting fix carries on", async () => {
  const provider = await startProvider({
    key: MODEL_KEY,
    script: async ({ prompt }) => ({
      text: prompt.startsWith("You are fixing") ? writes("math.js", RIGHT) : await honestReview(prompt),
    }),
  });
  cleanUps.push(provider.close);
  const env = {
    ASSAY_PORT: "0",
    ASSAY_ADMINS: ADMIN,
    ASSAY_PROXY_SECRET: PROXY_SECRET,
    ASSAY_UPSTREAM_ANTHROPIC: provider.url,
  };
  const home = folders.folder();
  const asOwner = (...args: string[]) => startAssay(args, { ...env, ASSAY_HOME: home });
  // Their ASSAY_HOME is unset.
  const theirs = giveToOtherUser(folders.folder());
  const restored = join(theirs, ".local/share/assay");
  const program = programForOtherUser(folders.folder());
  const asOther = (...args: string[]) => {
    const places = {
      ASSAY_HOME: undefined,
      HOME: theirs,
      ...(OTHER_USER.uid === process.getuid() && {
        XDG_CACHE_HOME: process.env.XDG_CACHE_HOME ?? join(process.env.HOME, ".cache"),
      }),
    };
    return startAssay(args, { ...env, ...places }, program, OTHER_USER);
  };
  async function serve(assay: typeof asOwner) {
    const serving = assay("serve");
    const stop = async () => serving.isRunning() && process.kill(serving.pid) && (await serving.ended);
    cleanUps.push(stop);
    const [, url] = await serving.printed(/Assay is at (\S+)/);
    return { url, stop };
  }
  let running = await serve(asOwner);
  // The port changes at the restart, and the client follows it.
  const as = (login: string) =>
    new Proxy(
      {},
      {
        get: (_, method) =>
          apiClient(running.url, { "x-assay-proxy-secret": PROXY_SECRET, "x-forwarded-email": login })[method],
      },
    );
  const project = await projectIn({ as }, folders, "shop", {
    runtime: "custom",
    command: agentFor("any"),
    autofix: true,
    fix_approval: true,
  });
  expect((await as(ADMIN).put("/instance/model-keys/anthropic", { key: MODEL_KEY })).status).toBe(200);
  await project.open();
  await project.runsReach(2, "waiting");
  expect(await asOwner("rotate-key").ended).toMatchObject({ code: 2, stderr: expect.stringContaining("Stop it") });

  const { databaseUrl } = await findRunningServices(home);
  await queryOnce(databaseUrl, "create table debit as select 0 as n; create table credit as select 0 as n");
  const archive = join(theirs, "assay.tar.gz");
  const backingUp = asOwner("backup", archive);
  for (let round = 0; backingUp.isRunning() && round < 12; round++) {
    await queryOnce(databaseUrl, `select pg_sleep(0.2); ${ROUND}`);
  }
  expect(await backingUp.ended).toMatchObject({ code: 0, stderr: "" });
  expect(statSync(archive).mode & 0o777).toBe(0o600);
  expect((await fetch(`${running.url}/readyz`)).status).toBe(200);
  expect(await queryOnce(databaseUrl, "table pg_replication_slots")).toEqual([]);
  await running.stop();

  giveToOtherUser(theirs);
  expect(await asOther("restore", archive).ended).toMatchObject({ code: 0, stderr: "" });
  const [mirror] = execFileSync("find", [join(restored, "mirrors"), "-name", "*.git"])
    .toString()
    .split("\n");
  execFileSync("git", ["--git-dir", mirror, "fsck", "--no-dangling", project.tip()]);

  const keyFile = join(restored, "master-key");
  const rotate = () => asOther("rotate-key").ended;
  expect(await rotate()).toMatchObject({ code: 0, stdout: expect.stringContaining("Sealed 2 secrets") });
  expect(readFileSync(keyFile, "utf8")).not.toBe(readFileSync(join(home, "master-key"), "utf8"));
  // As if it had died before its last step.
  copyFileSync(keyFile, `${keyFile}.next`);
  copyFileSync(join(home, "master-key"), keyFile);
  giveToOtherUser(theirs);
  expect(await rotate()).toMatchObject({ code: 0, stdout: expect.stringContaining("already sealed") });

  giveToOtherUser(project.git.folder);
  running = await serve(asOther);
  const restoredUrl = (await findRunningServices(restored)).databaseUrl;
  expect(await queryOnce(restoredUrl, "select debit.n + credit.n as sum from debit, credit")).toEqual([{ sum: 0 }]);
  expect((await project.send("put", "/tasks/2/approvals/1", { approved: true })).status).toBe(200);
  await project.runsReach(2, "ready");
  const fixed = readFileSync(join(project.git.folder, ".git/refs/heads/feature"), "utf8").trim();
  await project.concluded("success", fixed);
  expect(await project.findings()).toMatchObject([{ id: "F1", state: "fixed" }]);

  await project.send("put", "/settings", { ...(await project.get("/settings")), payer: "instance" });
  await as(ADMIN).delete("/user/model-keys/anthropic");
  expect((await project.send("post", "/pulls/1/agent-review")).status).toBe(202);
  await project.runsReach(1, "ready", "ready", "ready");
}, 240_000);

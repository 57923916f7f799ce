import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, renameSync, rmSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { maintainMirrors } from "../../app/sync/maintain-mirrors.ts";
import { daysAgo } from "../../infra/config/config.ts";
import { listKept } from "../../infra/git/kept-refs.ts";
import { mirrorOf } from "../../infra/git/mirror.ts";
import { RIGHT, useService, WRONG, writes } from "../e2e/life-support.ts";
import { queryOnce } from "../support/database.ts";
import { TestRepository } from "../support/repository.ts";
import { ADMIN, PROXY_SECRET } from "../support/service.ts";

const world = useService();
const visit = (path: string, headers = {}) =>
  fetch(`${world.service.url}${path}`, {
    headers: { "x-assay-proxy-secret": PROXY_SECRET, "x-forwarded-email": ADMIN, ...headers },
  });

async function shop(settings = {}, scripts = {}) {
  const project = await world.project(settings, scripts);
  await project.open();
  const { databaseUrl, services } = world.service;
  const [{ id }] = await queryOnce(databaseUrl, `select id from repositories where name = '${project.name}'`);
  const { folder } = mirrorOf(services.config.home, id);
  const inMirror = new TestRepository(folder);
  return {
    ...project,
    folder,
    inMirror,
    async page(path = "/pull/1", headers = {}) {
      const response = await visit(`/acme/${project.name}${path}`, headers);
      expect(response.status).toBe(200);
      return response.text();
    },
    empty(name: string) {
      const file = join(folder, "objects", project.git.git("rev-parse", name).replace(/^../, "$&/"));
      chmodSync(file, 0o644);
      truncateSync(file);
    },
    async deleteBranch() {
      project.git.git("switch", "--quiet", "--detach", "main");
      project.git.git("branch", "-D", "feature");
      project.git.git("reflog", "expire", "--expire=now", "--all");
      project.git.git("gc", "--quiet", "--prune=now");
      await project.sync();
    },
  };
}

const textOf = (html: string) => html.replace(/<[^>]*>/g, "");

test("a damaged mirror heals under a page, a review and a fix, and shows as a problem while it cannot", async () => {
  const project = await shop();
  await project.concluded("failure");
  await project.page();
  project.empty("feature:math.js");
  // An open page's refresh does not read the mirror again.
  expect(textOf(await project.page("/pull/1", { "x-assay-refresh": "older" }))).toContain("a - b");
  expect(() => project.inMirror.git("show", `${project.tip()}:math.js`)).toThrow();
  expect(textOf(await project.page())).toContain("a - b");

  // A mirror that was rebuilt holds packs, so each later push brings a loose object to damage.
  await project.push({ "notes.txt": "one\n" });
  await project.runsReach(1, "ready", "ready");
  project.empty("feature:notes.txt");
  renameSync(project.git.folder, `${project.git.folder}.away`);
  const page = await project.page();
  expect(page).toContain("copy of the repository is damaged");
  expect(page).not.toContain(world.service.services.config.home);
  expect((await project.get("")).problem).toContain("is damaged");
  renameSync(`${project.git.folder}.away`, project.git.folder);
  await project.send("post", "/pulls/1/agent-review");
  await project.runsReach(1, "ready", "ready", "ready");

  rmSync(join(project.folder, "HEAD"));
  await project.send("post", "/pulls/1/fixes", { findings: ["F1"] });
  await project.runsReach(2, "ready");
  await project.concluded("success");
  expect((await project.get("")).problem).toBeNull();
});

test("a closed pull request keeps one ref, and its page outlives the branch and the mirror", async () => {
  const project = await shop({ trigger: "request" });
  const first = project.tip();
  for (const round of [1, 2, 3]) await project.push({ "math.js": `${WRONG}// round ${round}\n` }, "main");
  const last = project.tip();
  await project.deleteBranch();
  for (const path of readdirSync(project.folder, { recursive: true }))
    utimesSync(join(project.folder, path), daysAgo(1), daysAgo(1));
  await maintainMirrors(world.service.services);
  expect(await listKept(project.folder)).toEqual([last]);
  expect(() => project.inMirror.git("cat-file", "-e", first)).toThrow();

  rmSync(project.folder, { recursive: true });
  expect(await project.page()).toContain("round 3");

  rmSync(project.folder, { recursive: true });
  await queryOnce(world.service.databaseUrl, "delete from saved_changes");
  expect(await project.page()).toContain(`The remote no longer has commit ${last.slice(0, 7)}`);
});

test("a stacked pull request's page outlives the branch that it was first opened against", async () => {
  const project = await shop({ trigger: "request" });
  project.git.git("branch", "lower", "feature");
  await project.push({ "upper.txt": "stacked on top\n" });
  await project.sync();
  const retarget = async (base: string) => expect((await project.send("patch", "/pulls/1", { base })).status).toBe(200);
  await retarget("lower");
  await project.page();
  await retarget("main");
  project.git.git("branch", "-D", "lower");
  await project.deleteBranch();
  await maintainMirrors(world.service.services);

  rmSync(project.folder, { recursive: true });
  expect(await project.page()).toContain("stacked on top");
});

test("a fix that leaves a huge file is refused by its name, and a long patch is shown in part and served whole", async () => {
  const project = await shop({ trigger: "request", fix_approval: true });
  const head = project.tip();
  const fix = async (script: string, task: number, state: string) => {
    project.model.fix = () => script;
    await project.send("post", "/pulls/1/fixes", { instructions: "Mend it" });
    return (await project.runsReach(task, state))[0];
  };
  const refused = await fix("head -c 300M /dev/zero > core.dump", 1, "failed");
  expect(refused.error).toContain('"core.dump" (300 MiB)');
  expect(project.tip()).toBe(head);

  await fix(`seq 1500000 > a.txt; ${writes("math.js", RIGHT)}`, 2, "waiting");
  const page = await project.page("/tasks/2");
  expect(page.length).toBeLessThan(50_000);
  for (const part of ["+1,500,000", "a + b", "shows only part of the patch", "including what is not shown"])
    expect(textOf(page)).toContain(part);
  const download = await visit(/href="([^"]*\/patch)"/.exec(page)[1]);
  const input = Buffer.from(await download.arrayBuffer());
  const counts = execFileSync("git", ["apply", "--numstat"], { cwd: project.git.folder, input }).toString();
  expect(counts).toBe("1500000\t0\ta.txt\n1\t1\tmath.js\n");
});

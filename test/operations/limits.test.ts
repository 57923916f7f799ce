import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { eq } from "drizzle-orm";
import { settingsSchema } from "../../domain/settings.ts";
import { repositories as repositoryRows } from "../../infra/db/schema/repositories.ts";
import { type Inbox, startInbox } from "../support/mail.ts";
import { answer } from "../support/provider.ts";
import { repositories } from "../support/repository.ts";
import { ADMIN, addRepository, eventually, startService, type TestService } from "../support/service.ts";
import { EAST_ZONE, NOON_ZONE, WEST_ZONE } from "../support/zones.ts";

const HOUR_MS = 3_600_000;
/** An agent that finds nothing and needs no model. */
const QUICK = { runtime: "custom", command: `printf '%s' '${answer()}'`, time_zone: NOON_ZONE };

const folders = repositories();
let inbox: Inbox;
let service: TestService;
beforeAll(async () => {
  inbox = await startInbox();
  service = await startService({
    env: { SMTP_URL: inbox.smtpUrl, ASSAY_MAIL_FROM: "assay@example.com" },
    script: () => ({ text: answer(), usage: { input: 950_000, output: 0 } }),
  });
});
afterAll(async () => {
  await Promise.all([service?.stop(), inbox?.stop()]);
  folders.remove();
});

async function project(name, settings) {
  const git = folders.create();
  git.commit({ "README.md": "A shop\n" });
  const path = await addRepository(service, name, git.folder, settings);
  const admin = service.as(ADMIN);
  const check = async (sha) => (await admin.get(`${path}/commits/${sha}/check-runs`)).body.items[0];
  async function openPull(head) {
    const { status, body } = await admin.post(`${path}/pulls`, { title: head, head, base: "main" });
    expect(status).toBe(201);
    return { number: body.number, sha: body.head.sha };
  }
  return {
    git,
    check,
    openPull,
    open(head) {
      git.branch(head, "main");
      git.commit({ [`${head}.js`]: "export const price = 1;\n" });
      return openPull(head);
    },
    async push(text) {
      const sha = git.commit({ "more.js": text });
      await admin.post(`${path}/sync`);
      return sha;
    },
    ask: (number) => admin.post(`${path}/pulls/${number}/agent-review`),
    save: async (more) =>
      expect((await admin.put(`${path}/settings`, { ...settings, ...more, accept_terms: true })).status).toBe(200),
    concludes: (sha, conclusion, title = expect.any(String)) =>
      eventually(async () => expect(await check(sha)).toMatchObject({ conclusion, output: { title } })),
    async reviewedShas() {
      const tasks = (await admin.get(`${path}/tasks?kind=review`)).body.items;
      const read = await Promise.all(tasks.map(({ number }) => admin.get(`${path}/tasks/${number}`)));
      return read.flatMap(({ body }) => body.runs.map((run) => run.head_sha)).sort();
    },
    mail: async () =>
      (await inbox.messages()).filter(({ raw }) => raw.includes(`Subject: [acme/${name}] Agent review`)),
  };
}

test("past the daily limit nothing runs and the payer is told once, until it is raised or the day ends", async () => {
  const settings = { ...QUICK, daily_limit: 1, time_zone: WEST_ZONE };
  const shop = await project("shop", settings);
  const first = await shop.open("first");
  await shop.concludes(first.sha, "success");

  const second = await shop.open("second");
  await shop.concludes(second.sha, "action_required", "Daily review limit reached");
  const refused = await shop.ask(second.number);
  expect(refused.status).toBe(429);
  expect(refused.body.message).toContain(`its limit of 1 run a day, of any kind. ${ADMIN} can raise it`);
  expect(Number(refused.headers.get("retry-after"))).toBeGreaterThan(60);
  expect((await shop.ask(first.number)).status).toBe(429);
  expect(await shop.check(first.sha)).toMatchObject({ conclusion: "success" });

  await shop.concludes(await shop.push("1\n"), "action_required");
  const newest = await shop.push("2\n");
  await shop.concludes(newest, "action_required");
  expect(await shop.reviewedShas()).toEqual([first.sha]);
  await shop.save({ daily_limit: 2 });
  await shop.concludes(newest, "success");

  const third = await shop.open("third");
  await shop.concludes(third.sha, "action_required", "Daily review limit reached");
  // Midnight comes without the API's knowing: only the Schedule can tell the quota.
  const { db, temporal } = service.services;
  const tomorrow = settingsSchema.parse({ ...settings, daily_limit: 2, time_zone: EAST_ZONE });
  await db.update(repositoryRows).set({ settings: tomorrow }).where(eq(repositoryRows.name, "shop"));
  await temporal.schedule.getHandle("acme/shop/daily-reset").trigger();
  await shop.concludes(third.sha, "success");
  expect(await shop.reviewedShas()).toEqual([first.sha, newest, third.sha].sort());

  await eventually(async () => expect(await shop.mail()).toMatchObject([{ to: [ADMIN] }]));
  expect((await service.as(ADMIN).get("/emails")).body.items).toMatchObject([
    { kind: "review_limit_reached", subject: "[acme/shop] Agent review reached its daily limit" },
  ]);
});

test("a day's dollars stop the next review until there are more", async () => {
  const prices = { "stand-in": { input: 1, output: 1 } };
  const settings = { model: "stand-in", prices, verify: false, analyzers: false, usd_per_day: 1, time_zone: NOON_ZONE };
  const bank = await project("bank", settings);
  await bank.concludes((await bank.open("first")).sha, "success");
  const second = await bank.open("second");
  await bank.concludes(second.sha, "action_required", "Daily spending limit reached");
  expect((await bank.ask(second.number)).body.message).toMatch(/limit of \$1\.00 a day.* lifts at /);
  expect(service.provider.requests.filter(({ method }) => method === "POST")).toHaveLength(1);
  await eventually(async () => expect(await bank.mail()).toHaveLength(1));

  await bank.save({ usd_per_day: 5 });
  await bank.concludes(second.sha, "success");
});

test("an author's second review of the hour runs by itself when the hour is over", async () => {
  const blog = await project("blog", { ...QUICK, reviews_per_author_per_hour: 1 });
  await blog.concludes((await blog.open("first")).sha, "success");
  const second = await blog.open("second");
  await blog.concludes(second.sha, "action_required", "Hourly review limit reached");
  const wait = Number((await blog.ask(second.number)).headers.get("retry-after"));
  expect(Math.round((wait * 1000) / HOUR_MS)).toBe(1);

  service.services.config.durations.hourMs = 8000;
  await blog.save({});
  await blog.concludes(second.sha, "success");
  expect(await blog.mail()).toEqual([]);
});

test("requests on 20 pull requests at once against a limit of 5 start exactly 5", async () => {
  const busy = await project("busy", { ...QUICK, trigger: "request", daily_limit: 5 });
  const pulls = [await busy.open("change")];
  const heads = Array.from({ length: 19 }, (_, index) => `copy-${index}`);
  for (const head of heads) busy.git.git("branch", head);
  pulls.push(...(await Promise.all(heads.map(busy.openPull))));

  const statuses = (await Promise.all(pulls.map(({ number }) => busy.ask(number)))).map(({ status }) => status);
  expect(statuses.sort()).toEqual([...Array(5).fill(202), ...Array(15).fill(429)]);
  expect(await busy.reviewedShas()).toHaveLength(5);
  await eventually(async () => expect(await busy.mail()).toHaveLength(1));
});

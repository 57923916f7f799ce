import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { msToTs, tsToDate } from "@temporalio/common";
import { eq } from "drizzle-orm";
import { limitsChanged } from "../../../app/quota/announce.ts";
import { quotaStatus, releaseRun, withdrawRun } from "../../../app/quota/client.ts";
import { Draws } from "../../../app/quota/draws.ts";
import { readPolicy } from "../../../app/quota/policy.ts";
import { settingsSchema } from "../../../domain/settings.ts";
import { emails } from "../../../infra/db/schema/emails.ts";
import { instanceSettings } from "../../../infra/db/schema/repositories.ts";
import { freePort } from "../../../infra/stack/ports.ts";
import { eventually } from "../../support/forges/adapter.ts";
import { startInbox } from "../../support/mail.ts";
import { EAST_ZONE, NOON_ZONE, WEST_ZONE } from "../../support/zones.ts";
import { startQuota } from "./harness.ts";

let inbox: Awaited<ReturnType<typeof startInbox>>;
let quota: Awaited<ReturnType<typeof startQuota>>;
let services: typeof quota.services;
beforeAll(async () => {
  inbox = await startInbox();
  quota = await startQuota(inbox.smtpUrl);
  services = quota.services;
});
afterAll(() => Promise.all([quota?.stop(), inbox?.stop()]));

const ADMITTED = { admitted: true, usd: 5, allowsUnpriced: true };
const refused = (limit, text = "") => ({
  admitted: false,
  refusal: expect.objectContaining({ limit, message: expect.stringContaining(text) }),
});
const listed = (row) => services.db.select().from(emails).where(eq(emails.userId, row.payerId));
const mailFor = async (row) => (await inbox.messages()).filter(({ raw }) => raw.includes(row.id));
const statusOf = (row) => eventually("the status", () => quotaStatus(services, row));
const sent = (row) => eventually("the email", async () => (await listed(row)).find((email) => email.sentAt));
async function emailWorkflow(row) {
  const { date } = await statusOf(row);
  await eventually("the listed email", async () => (await listed(row))[0]);
  return services.temporal.workflow.getHandle(`${row.slug}/quota/email/${date}`);
}

test("of 100 at once against a limit of 5, exactly 5 start and one email goes out, across many new runs", async () => {
  const { row, admit } = await quota.addRepository("burst", { daily_limit: 5 });
  const first = await services.temporal.workflow.start("quota", {
    workflowId: "acme/burst/quota",
    taskQueue: services.config.taskQueue,
    args: [{ sendsEmail: true, eventsPerRun: 60 }],
  });
  const answers = await Promise.all(Array.from({ length: 100 }, (_, pull) => admit(`${pull}`, pull)));
  expect(answers.filter(({ admitted }) => admitted)).toHaveLength(5);
  expect(answers).toContainEqual(
    refused("daily", "acme/burst has reached its limit of 5 runs a day, of any kind. burst-payer can raise it"),
  );
  expect((await first.describe()).runId).not.toBe(first.firstExecutionRunId);

  expect(await admit(`${answers.findIndex(({ admitted }) => admitted)}`)).toEqual(ADMITTED);
  const status = await statusOf(row);
  expect(status).toMatchObject({ runs: 5, reached: [{ title: "Daily review limit reached" }] });
  expect(status.waiters.length).toBe(95);

  const { messageId } = await sent(row);
  const mail = await mailFor(row);
  expect(mail).toEqual([{ to: ["burst@example.com"], raw: expect.stringContaining(messageId) }]);
  expect(mail[0]?.raw).toContain("Subject: [acme/burst] Agent review reached its daily limit\r\n");
});

test("a withdrawal and a raised limit wake those who wait, past workflows that are gone", async () => {
  const { row, admit, save, watchPull } = await quota.addRepository("raise", { daily_limit: 1 });
  await releaseRun(services, row, { runId: "never-admitted", usd: 3 });
  expect(await statusOf(row)).toMatchObject({ runs: 0, usdSpent: 0, waiters: [], reached: [] });
  const wakes = await watchPull(3);
  await admit("a", 1);
  expect([await admit("b", 2), await admit("c", 3)]).toEqual([refused("daily"), refused("daily")]);
  await withdrawRun(services, row, "raise-a");
  await eventually("a wake", async () => (await wakes()) === 1);
  expect([await admit("b", 2), await admit("c", 3)]).toEqual([ADMITTED, refused("daily")]);
  await save({ daily_limit: 2 });
  await limitsChanged(services, row);
  await eventually("a second wake", async () => (await wakes()) === 2);
  expect(await admit("c", 3)).toEqual(ADMITTED);
});

test("the Schedule starts the new day once, however often it fires", async () => {
  const { row, admit, save, watchPull } = await quota.addRepository("reset", { daily_limit: 1, time_zone: WEST_ZONE });
  await limitsChanged(services, row);
  const wakes = await watchPull(2);
  await admit("a", 1);
  await admit("b", 2);
  const schedule = services.temporal.schedule.getHandle("acme/reset/daily-reset");
  const fire = async (times) => {
    await schedule.trigger();
    const action = await eventually(
      "the firing",
      async () => (await schedule.describe()).info.recentActions[times - 1],
    );
    await services.temporal.workflow.getHandle(action.action.workflow.workflowId).result();
  };
  await save({ time_zone: EAST_ZONE });
  await fire(1);
  await eventually("a wake", async () => (await wakes()) === 1);
  expect(await admit("b", 2)).toEqual(ADMITTED);
  await fire(2);
  expect(await admit("c", 3)).toEqual(refused("daily"));
});

test("the Schedule follows the time zone, and fires on a day that has no midnight", async () => {
  const { row, save } = await quota.addRepository("zone", { time_zone: "asia/kolkata" });
  await limitsChanged(services, row);
  await save({ time_zone: "America/Santiago" });
  await limitsChanged(services, row);
  const { temporal } = services;
  const schedule = temporal.schedule.getHandle("acme/zone/daily-reset");
  await eventually("the update", async () => (await schedule.describe()).spec.timezone === "America/Santiago");
  const { startTime } = await temporal.workflowService.listScheduleMatchingTimes({
    namespace: temporal.options.namespace,
    scheduleId: schedule.scheduleId,
    startTime: msToTs(Date.parse("2024-09-07T12:00Z")),
    endTime: msToTs(Date.parse("2024-09-08T12:00Z")),
  });
  expect(startTime.map(tsToDate)).toContainEqual(new Date("2024-09-08T04:00Z"));
});

test("the hour's passing wakes an author's review, and no email is sent", async () => {
  const { row, admit, watchPull } = await quota.addRepository("hourly", { reviews_per_author_per_hour: 1 });
  const wakes = await watchPull(2);
  services.config.durations.hourMs = 3000;
  const answers = await Promise.all([admit("a", 2), admit("b", 2)]);
  expect(answers).toContainEqual(refused("author_hourly", "1 review an hour"));
  await eventually("a wake", async () => (await wakes()) === 1);
  expect(await admit("c", 2)).toEqual(ADMITTED);
  expect(await listed(row)).toEqual([]);
});

test("mail is retried until the server is back", async () => {
  const { row, admit } = await quota.addRepository(
    "retry",
    { daily_limit: 1 },
    { login: "r@example.com", email: null },
  );
  services.config.smtpUrl = `smtp://127.0.0.1:${await freePort()}`;
  await admit("a");
  await admit("b");
  const workflow = await emailWorkflow(row);
  await eventually("a failure", async () => (await workflow.describe()).raw.pendingActivities?.[0]?.lastFailure);
  services.config.smtpUrl = inbox.smtpUrl;
  await sent(row);
  expect(await mailFor(row)).toMatchObject([{ to: ["r@example.com"] }]);
});

test("an address that would add a header or a recipient gets no mail, which is still listed", async () => {
  const email = "a@example.com\r\nBcc: b@example.com";
  const { row, admit } = await quota.addRepository("header", { daily_limit: 1 }, { email });
  await admit("a");
  await admit("b");
  await (await emailWorkflow(row)).result();
  expect(await listed(row)).toMatchObject([{ kind: "review_limit_reached", sentAt: null }]);
  expect(await mailFor(row)).toEqual([]);
});

test("with no worker the status is unknown, and says so", async () => {
  const { row } = await quota.addRepository("idle", {});
  await services.temporal.workflow.start("quota", { workflowId: "acme/idle/quota", taskQueue: "idle" });
  expect(await quotaStatus(services, row)).toBeNull();
});

test("the instance's dollars hold over all repositories, and its refusal costs a repository nothing", async () => {
  const settings = settingsSchema.parse({ time_zone: NOON_ZONE });
  await services.db.insert(instanceSettings).values({ usdPerDay: 5, settings });
  const one = await quota.addRepository("one", { usd_per_day: 3 });
  const two = await quota.addRepository("two", { usd_per_review: 4 });
  const wakes = await two.watchPull(2);
  expect(await one.admit("a")).toEqual({ admitted: true, usd: 3, allowsUnpriced: false });
  expect(await two.admit("a")).toMatchObject({ admitted: true, usd: 4 });
  const drawer = ({ row }, runId) => {
    const draws = new Draws(services, row, { runId, grantId: `${runId}/1` });
    return async (booking) => draws.cover(await readPolicy(services, row.id), { spent: 0, inFlight: 0, booking });
  };
  const [first, second] = [drawer(one, "one-a"), drawer(two, "two-a")];
  expect(await first(3)).toMatchObject({ ceiling: 3 });
  expect(await second(3)).toMatchObject({ denial: { limit: "instance_usd", held: true } });
  expect(await statusOf(two.row)).toMatchObject({ usdReserved: 0 });

  await releaseRun(services, one.row, { runId: "one-a", usd: 2 });
  await releaseRun(services, one.row, { runId: "one-a", usd: 2 });
  expect(await statusOf(one.row)).toMatchObject({ runs: 1, usdSpent: 2, usdReserved: 0 });
  expect(await second(3)).toMatchObject({ ceiling: 3 });
  await releaseRun(services, two.row, { runId: "two-a", usd: 3 });
  expect(await listed(two.row)).toEqual([]);
  expect(await two.admit("b", 2)).toEqual(refused("instance_usd", "An instance admin can raise it"));
  expect(await statusOf(two.row)).toMatchObject({ runs: 1, waiters: [{ pullNumber: 2 }] });
  expect((await sent(two.row)).body).toContain("this instance's limit of $5.00 a day");

  await services.db.update(instanceSettings).set({ usdPerDay: 6 });
  await limitsChanged(services, null);
  await eventually("a wake", async () => (await wakes()) === 1);
  expect(await two.admit("b", 2)).toMatchObject({ admitted: true, usd: 1 });
});

import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { closeDraws, Draws } from "../../../app/quota/draws.ts";
import { Ledger } from "../../../domain/quota/ledger.ts";
import { instanceLimits, repositoryLimits } from "../../../domain/quota/policy.ts";
import { settingsSchema } from "../../../domain/settings.ts";
import { Budget } from "../../../domain/spend/budget.ts";
import { Meter } from "../../../domain/spend/meter.ts";

const ROUNDING = 1e-7;
const cents = (most: number) => fc.integer({ min: 1, max: most }).map((count) => count / 100);
const request = fc.record({ booking: cents(40), charged: fc.nat(4).map((quarters) => quarters / 4) });
const jail = fc.record({ requests: fc.array(request, { maxLength: 4 }), dies: fc.boolean() });
const run = fc.record({ repository: fc.constantFrom("a", "b"), jails: fc.array(jail, { minLength: 1, maxLength: 2 }) });
const world = fc.record({
  caps: fc.record({ review: fc.option(cents(100)), day: fc.option(cents(150)), instance: fc.option(cents(200)) }),
  runs: fc.array(run, { minLength: 2, maxLength: 6 }),
  /** The messages whose senders give up on them, and which arrive all the same. */
  late: fc.array(fc.nat(40), { maxLength: 6 }),
  hasMidnight: fc.boolean(),
});

/** The real budget, meter, draws and ledgers. Each message and each answer arrives when the scheduler says. */
async function play(scheduler: fc.Scheduler, { caps, runs, late, hasMidnight }) {
  const settings = settingsSchema.parse({ usd_per_review: caps.review, usd_per_day: caps.day });
  const instance = { usdPerDay: caps.instance, timeZone: "UTC" };
  const policy = { name: "", payer: null, settings, instance, hourMs: 1 };
  const ledgers = { "a/quota": new Ledger(), "b/quota": new Ledger(), "instance-quota": new Ledger() };
  const later = <T>(act: () => T) => scheduler.schedule(Promise.resolve()).then(act);
  let messages = 0;
  function send(act) {
    const arrival = later(act);
    return late.includes(messages++) ? Promise.reject(new Error("timed out")) : arrival.then((it) => later(() => it));
  }
  const getHandle = (id) => ({
    executeUpdate: (_, { args }) => send(() => ledgers[id].draw(args[0], 0)),
    signal: (_, runId, hold) => send(() => ledgers[id].hold(runId, hold)),
  });
  const services = { temporal: { withDeadline: (_, call) => call(), workflow: { getHandle } } } as never;

  // The provider's own account: a request in flight may still cost all of its booking.
  const bills = [];
  let day = 1;
  const billed = (which) => bills.filter(which).reduce((sum, { usd }) => sum + usd, 0);
  const expectWithin = (cap, which) => expect(billed(which)).toBeLessThanOrEqual((cap ?? Infinity) + ROUNDING);

  async function playJail(runId, slug, budget: Budget, { requests, dies }, share) {
    const grant = budget.grant(share);
    const meter = new Meter(grant);
    const [repository, ids] = [
      { id: slug, slug },
      { runId, grantId: grant.id },
    ];
    const draws = new Draws(services, repository, ids);
    const answers = [];
    for (const { booking, charged } of requests) {
      let ruling = null;
      for (let tries = 0; !ruling || ruling.denial?.held; tries++) {
        // Nobody waits for ever for dollars that are only held.
        expect(tries).toBeLessThan(2000);
        const need = { spent: meter.spent.usd, inFlight: meter.booked.usd, booking };
        ruling = await draws.cover(policy, need).catch(() => null);
      }
      if (ruling.denial) {
        const isInstance = ruling.denial.limit === "instance_usd";
        const spent = billed((bill) => bill.isSettled && (isInstance || bill.slug === slug));
        expect(spent + booking).toBeGreaterThan(ruling.denial.cap - ROUNDING);
        break;
      }
      const { limit, entry } = meter.book({ tokens: 0, usd: booking });
      if (limit) break;
      const bill = { runId, slug, day, usd: booking, isSettled: false };
      bills.push(bill);
      expectWithin(caps.review, (other) => other.runId === runId);
      expectWithin(caps.day, (other) => other.slug === slug && other.day === day);
      expectWithin(caps.instance, (other) => other.day === day);
      const usd = dies ? booking : booking * charged;
      answers.push(
        later(() => meter.settle(entry.sequence, { tokens: 0, ...Object.assign(bill, { usd, isSettled: true }) })),
      );
    }
    await Promise.all(answers);
    for (let isTold = false; !isTold; )
      isTold = await closeDraws(services, repository, ids, meter.spent.usd).then(
        () => true,
        () => false,
      );
    budget.settle(grant, meter.spent);
  }

  async function playRun({ repository, jails }, index) {
    const runId = String(index);
    const both = [ledgers[`${repository}/quota`], ledgers["instance-quota"]];
    const apply = (ledger, limits) =>
      later(() => ledger.admit({ runId, kind: "fix", author: "", automatic: false, date: "2000-01-01", limits }, 0));
    const own = await apply(both[0], repositoryLimits(policy));
    const overall = own.denial ? own : await apply(both[1], instanceLimits(policy, own.usd));
    if (overall.denial) return later(() => both[0].withdraw(runId));
    const budget = new Budget(runId, { requests: 100, tokens: 100, usd: overall.usd });
    await Promise.all(jails.map((each, at) => playJail(runId, repository, budget, each, 1 / (jails.length - at))));
    await Promise.all([...both, ...both].map((ledger) => later(() => ledger.release(runId, budget.spent.usd))));
  }

  const startDay = (date) => Object.values(ledgers).map((ledger) => ledger.startDay(date, 0));
  startDay("2999-01-01");
  const midnight = hasMidnight && later(() => startDay(`2999-01-0${++day}`));
  await scheduler.waitFor(Promise.all([...runs.map(playRun), midnight]));
  await scheduler.waitIdle();
  const { usdSpent, usdReserved } = ledgers["instance-quota"].totals;
  expect(usdReserved).toBe(0);
  if (!hasMidnight)
    expect(usdSpent).toBeCloseTo(
      billed(() => true),
      6,
    );
}

test("under any order of messages no cap is passed, and a day stops a run only for dollars that are spent", async () => {
  await fc.assert(fc.asyncProperty(fc.scheduler(), world, play), { seed: 11, numRuns: 150 });
});

import { afterAll, describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { Budget } from "../../../domain/spend/budget.ts";
import { bookingFor, chargeFor } from "../../../domain/spend/charge.ts";
import { Meter } from "../../../domain/spend/meter.ts";
import { closeGrant, openGrant } from "../../../infra/db/journal.ts";
import { freshDatabase } from "../../support/database.ts";

const PRICE = {
  base: { input: 2, output: 10, cacheRead: 0.2, cacheWrite: 2.5 },
  tiers: [{ above: 5000, rates: { input: 4, output: 15, cacheRead: 0.4, cacheWrite: 5 } }],
};

const share = fc.integer({ min: 0, max: 4 }).map((quarters) => quarters / 4);
const step = (weight, fields) => ({ weight, arbitrary: fc.record({ ...fields, pick: fc.nat(20), zombie: share }) });
const steps = fc.array(
  fc.oneof(
    step(6, {
      kind: fc.constant("request"),
      bytes: fc.integer({ min: 2, max: 9000 }),
      cap: fc.integer({ min: 1, max: 4000 }),
      inputShare: share,
      outputShare: share,
      inputKind: fc.constantFrom("input", "cacheWrite"),
    }),
    step(4, { kind: fc.constant("answer"), end: fc.constantFrom("usage", "usage", "silent", "cut", "error") }),
    step(1, { kind: fc.constant("crash") }),
  ),
  { minLength: 10, maxLength: 40 },
);
const limits = fc.record({
  requests: fc.integer({ min: 1, max: 30 }),
  tokens: fc.integer({ min: 3000, max: 60_000 }),
  usd: fc.option(
    fc.integer({ min: 5, max: 50 }).map((cents) => cents / 100),
    { freq: 3 },
  ),
});

/** What the provider bills, worked out apart from the code under test. */
function bill({ bytes, cap, inputShare, outputShare, inputKind }) {
  const [input, output] = [Math.floor(bytes * inputShare), Math.floor(cap * outputShare)];
  const rates = input > 5000 ? PRICE.tiers[0].rates : PRICE.base;
  return {
    counts: { input: 0, cacheRead: 0, cacheWrite: 0, [inputKind]: input, output, usd: null },
    tokens: input + output,
    usd: (input * rates[inputKind] + output * rates.output) / 1e6,
  };
}

const sum = (items, amount) => items.reduce((total, item) => total + amount(item), 0);

const database = await freshDatabase();
afterAll(() => database.close());

/** Plays the steps on real meters and journals. A crashed worker lives on as a zombie, and keeps booking and settling. */
async function play(runLimits, script, seen) {
  const runId = crypto.randomUUID();
  const budget = new Budget(runId, runLimits);
  const workers = [];
  const sent = [];
  const launch = async () => {
    const grant = budget.grant();
    workers.push({ grant, meter: new Meter(grant), journal: await openGrant(database.db, grant.id, runId) });
  };
  const close = async () => {
    const { grant } = workers.at(-1);
    budget.settle(grant, await closeGrant(database.db, grant.id, runId));
  };

  await launch();
  for (const action of script) {
    if (action.kind === "crash") {
      await close();
      await launch();
    } else if (action.kind === "request") {
      const worker = action.zombie === 1 ? workers[action.pick % workers.length] : workers.at(-1);
      const { bytes, cap } = action;
      const booking = bookingFor({ bytes, rewrittenBytes: bytes, cap, images: 0, predefinedTools: 0 }, PRICE);
      const { entry, limit } = worker.meter.book(booking);
      if (entry) worker.journal.add(entry);
      const isOpen = await worker.journal.commit();
      seen.add(limit ? limit.match(/requests?,|tokens|\$/)[0] : isOpen ? "sent" : "zombie");
      if (limit || !isOpen) continue;
      sent.push({ worker, entry, booking, ...bill(action), answered: false, known: false });
      // Only what a request used beyond its booking, while the run cannot know of it, may pass the token budget.
      const accounted = sum(sent, (each) => (each.known ? each.tokens : Math.min(each.tokens, each.booking.tokens)));
      expect(accounted).toBeLessThanOrEqual(runLimits.tokens);
    } else {
      const waiting = sent.filter((each) => !each.answered);
      const request = waiting[action.pick % waiting.length];
      if (!request) continue;
      const outcome = {
        usage: { end: "complete", counts: request.counts },
        silent: { end: "complete", counts: null },
        cut: { end: "cut", counts: null },
        error: { end: "unbilled" },
      }[action.end];
      const { meter, journal } = request.worker;
      // Left uncommitted, so that a crash can lose it.
      journal.add(meter.settle(request.entry.sequence, chargeFor(request.booking, outcome)));
      Object.assign(request, { answered: true }, action.end === "error" && { tokens: 0, usd: 0 });
      if (action.zombie < 0.75) request.known = (await journal.commit()) && action.end !== "cut";
    }
  }
  await close();
  return { sent, spent: budget.spent };
}

describe("Spend is capped before it happens", () => {
  test("no order of bookings, settlements and crashes passes a cap", async () => {
    const seen = new Set();
    const property = fc.asyncProperty(limits, steps, async (runLimits, script) => {
      const { sent, spent } = await play(runLimits, script, seen);
      const billed = sum(sent, (request) => request.usd);
      expect(sent.length).toBeLessThanOrEqual(Math.min(runLimits.requests, spent.requests));
      expect(billed).toBeLessThanOrEqual(spent.usd + 1e-9);
      expect(spent.usd).toBeLessThanOrEqual((runLimits.usd ?? Infinity) + 1e-9);
    });
    await fc.assert(property, { seed: 20_261_225, numRuns: 60 });
    expect([...seen]).toEqual(expect.arrayContaining(["sent", "zombie", "requests,", "tokens", "$"]));
  });
});

import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { Ledger } from "../../../domain/quota/ledger.ts";

const HOUR = 3_600_000;
const day = (number) => `2030-01-${String(number).padStart(2, "0")}`;
const NONE = {
  runsPerDay: null,
  usdPerDay: null,
  usdPerRun: null,
  usdCeiling: null,
  reviewsPerAuthor: null,
  perPull: null,
};

function ledgerWith(limits) {
  const ledger = new Ledger();
  const admit = (runId, { now = 0, pull = 1, ...rest }: Record<string, unknown> = {}) =>
    ledger.admit(
      {
        runId,
        repositoryId: "r",
        pullNumber: Number(pull),
        pullWorkflowId: `pull/${pull}`,
        author: "bob",
        kind: "review",
        automatic: true,
        date: day(1),
        limits: { ...NONE, hourMs: HOUR, ...limits },
        ...rest,
      },
      Number(now),
    );
  return { ledger, admit };
}
const denied = (limit, rest = {}) => ({ denial: expect.objectContaining({ limit, ...rest }) });

test("no order of admissions, releases, withdrawals, repeats and resets passes a cap or sends a second email", () => {
  const step = fc.record({
    action: fc.constantFrom("admit", "admit", "admit", "release", "release", "withdraw", "reset"),
    run: fc.nat(15),
    date: fc.constantFrom(1, 1, 1, 1, 1, 1, 1, 2, 2, 3).map(day),
    share: fc.nat(4).map((quarters) => quarters / 4),
  });
  const cents = fc.integer({ min: 1, max: 300 }).map((count) => count / 100);
  const caps = fc.record({ runsPerDay: fc.integer({ min: 1, max: 8 }), usdPerDay: cents, usdPerRun: fc.option(cents) });
  const property = fc.property(caps, fc.array(step, { maxLength: 80, size: "max" }), (limits, steps) => {
    const { ledger, admit } = ledgerWith(limits);
    // An account of its own: what each run may yet spend, and what each day has seen.
    const runs = new Map();
    const spent = new Map();
    let today = "";
    for (const { action, run, date, share } of steps) {
      const [id, known] = [String(run), runs.get(run)];
      if ((action === "admit" || action === "reset") && date > today) today = date;
      if (action === "reset") ledger.startDay(date, 0);
      if (action === "admit") {
        const ruling = admit(id, { date, pull: run });
        if (known) expect(ruling).toEqual({ usd: known.usd });
        else if ("denial" in ruling) ledger.notify("r", ruling.denial);
        else runs.set(run, { usd: ruling.usd, date: today, open: true });
      }
      if (action === "withdraw") {
        ledger.withdraw(id);
        if (known?.open) runs.delete(run);
      }
      if (action === "release") {
        ledger.release(id, (known?.usd ?? 9) * share);
        if (known?.open) spent.set(today, (spent.get(today) ?? 0) + known.usd * share);
        if (known) known.open = false;
      }
      const all = [...runs.values()];
      const atRisk = all.reduce((sum, { open, usd }) => sum + (open ? usd : 0), spent.get(today) ?? 0);
      const count = all.filter((admitted) => admitted.date === today).length;
      expect([atRisk <= limits.usdPerDay + 1e-8, count <= limits.runsPerDay, count]).toEqual([
        true,
        true,
        ledger.totals.runs,
      ]);
    }
    const dates = ledger.state.notices.map((notice) => notice.date);
    expect(dates).toEqual([...new Set(dates)]);
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});

test("three runs of $0.10 fit in $0.30, and a refund wakes the fourth without an email", () => {
  const { ledger, admit } = ledgerWith({ usdPerDay: 0.3, usdPerRun: 0.1 });
  expect(["a", "b", "c"].map((id) => admit(id))).toEqual(Array(3).fill({ usd: 0.1 }));
  const fourth = admit("d");
  expect(fourth).toEqual(denied("usd", { held: true }));
  if ("denial" in fourth) ledger.notify("r", fourth.denial);
  ledger.release("a", null);
  expect(ledger.state).toMatchObject({ woken: ["pull/1"], waiters: [], notices: [] });
  expect(admit("d")).toEqual({ usd: 0.1 });
});

test("with no cap of its own a run takes what remains, down to a tenth", () => {
  const { ledger, admit } = ledgerWith({ usdPerDay: 10 });
  expect(admit("a")).toEqual({ usd: 10 });
  ledger.release("a", 9);
  expect(admit("b")).toEqual({ usd: 1 });
  ledger.release("b", 0.01);
  expect(admit("c")).toEqual({ denial: { limit: "usd", cap: 10, date: day(1) } });
});

test("a reservation survives midnight, but not a week", () => {
  const { admit } = ledgerWith({ usdPerDay: 10 });
  admit("a");
  expect(admit("b", { date: day(2), now: 24 * HOUR })).toEqual(denied("usd", { held: true }));
  expect(admit("b", { date: day(9), now: 8 * 24 * HOUR })).toEqual({ usd: 10 });
});

test("the hourly limit slides, crosses midnight, ignores case and spares fixes and other authors", () => {
  const { ledger, admit } = ledgerWith({ reviewsPerAuthor: 2 });
  admit("a", { now: 10 });
  admit("b", { now: 20 });
  expect(admit("c", { now: 30, author: "BOB", date: day(2) })).toEqual(denied("author_hourly"));
  expect(ledger.nextLiftMs).toBe(HOUR + 10);
  expect([admit("d", { now: 40, kind: "fix" }), admit("e", { now: 40, author: "eve" })]).toEqual([
    { usd: null },
    { usd: null },
  ]);
  expect(admit("c", { now: HOUR + 10 })).toEqual({ usd: null });
  expect(admit("f", { now: HOUR + 11 })).toEqual(denied("author_hourly", { liftsAtMs: HOUR + 20 }));
});

test("a pull request's automatic reviews end before those on request, and it waits once", () => {
  const { ledger, admit } = ledgerWith({ perPull: { automatic: 1, all: 2 } });
  admit("a");
  expect([admit("b"), admit("c")]).toEqual([denied("pull_automatic"), denied("pull_automatic")]);
  expect(admit("d", { automatic: false })).toEqual({ usd: null });
  expect(admit("e", { automatic: false })).toEqual(denied("pull_all"));
  expect(admit("f", { pull: 2 })).toEqual({ usd: null });
  expect(ledger.state.waiters).toHaveLength(1);
  expect(admit("g", { date: day(2) })).toEqual({ usd: null });
});

test("the instance's ledger stays small however many runs pass", () => {
  const { ledger, admit } = ledgerWith({});
  for (let run = 0; run < 2100; run++) {
    admit(`${run}`, { kind: "fix" });
    ledger.release(`${run}`, 0.01);
  }
  expect(ledger.state.entries).toHaveLength(2000);
  expect(ledger.totals).toMatchObject({ runs: 2100, usdSpent: 21 });
});

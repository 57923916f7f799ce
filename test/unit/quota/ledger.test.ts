import { expect, test } from "@jest/globals";
import { Ledger } from "../../../domain/quota/ledger.ts";
import { LAST_SEQUENCE } from "../../../domain/quota/rules.ts";

const HOUR = 3_600_000;
const day = (number) => `2030-01-${String(number).padStart(2, "0")}`;
const NONE = {
  runsPerDay: null,
  usdPerDay: null,
  usdPerRun: null,
  backgroundAtOnce: null,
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
  let sequence = 0;
  const draw = (runId, booking, rest = {}) =>
    ledger.draw(
      {
        runId,
        grantId: runId,
        sequence: ++sequence,
        spent: 0,
        ceiling: 0,
        date: day(1),
        cap: limits.usdPerDay,
        booking,
        ...rest,
      },
      0,
    );
  return { ledger, admit, draw };
}
const denied = (limit, rest = {}) => ({ denial: expect.objectContaining({ limit, ...rest }) });

test.each([5, 10, null])("with $5 a day and $%s a review, cheap reviews run until nearly $5 is spent", (usdPerRun) => {
  const { ledger, admit, draw } = ledgerWith({ usdPerDay: 5, usdPerRun });
  let runs = 0;
  for (; "usd" in admit(`${runs}`, { kind: "fix" }); runs++) {
    expect(draw(`${runs}`, 0.05)).toHaveProperty("ceiling");
    ledger.release(`${runs}`, 0.01);
  }
  expect([runs, ledger.totals.usdSpent]).toEqual([475, 4.75]);
});

test("runs overlap under a day's cap, and one that waits for dollars that others hold gets them back", () => {
  const { ledger, admit, draw } = ledgerWith({ usdPerDay: 1 });
  expect(["a", "b", "c"].map((id) => admit(id))).toEqual(Array(3).fill({ usd: 1 }));
  expect([draw("a", 0.4), draw("b", 0.4)]).toMatchObject([{ ceiling: 0.46 }, { ceiling: expect.closeTo(0.414) }]);
  expect(draw("c", 0.4)).toMatchObject(denied("usd", { held: true }));
  ledger.hold("a", { grantId: "a", sequence: 99, spent: 0.1, ceiling: 0.1 });
  expect(draw("c", 0.4)).toHaveProperty("ceiling");
  expect(ledger.totals.usdSpent).toBe(0.1);
});

test("near the cap automatic runs take turns with no email, and requested ones start", () => {
  const { ledger, admit } = ledgerWith({ usdPerDay: 10 });
  admit("a");
  ledger.release("a", 8.5);
  expect(admit("b")).toEqual({ usd: 1.5 });
  const third = admit("c", { pull: 3 });
  expect(third).toEqual(denied("usd", { held: true }));
  if ("denial" in third) ledger.notify("r", third.denial);
  expect(admit("d", { automatic: false })).toEqual({ usd: 1.5 });
  ledger.release("b", 0.1);
  expect(ledger.state).toMatchObject({ woken: ["pull/3"], waiters: [], notices: [] });
});

test("runs that only wait, as for a remote that is down, hold up no other", () => {
  const { ledger, admit } = ledgerWith({ usdPerDay: 5 });
  for (let pull = 0; pull < 10; pull++) admit(`stuck-${pull}`, { pull });
  expect(admit("other", { pull: 10 })).toEqual(denied("usd", { held: true }));
  expect(admit("other", { pull: 10, now: ledger.nextLiftMs })).toEqual({ usd: 5 });
});

test("a review that the day's cap stopped waits until the day has what it needed", () => {
  const { ledger, admit, draw } = ledgerWith({ usdPerDay: 10 });
  admit("a");
  ledger.release("a", 9);
  admit("b", { pull: 2 });
  const denial = { limit: "usd", cap: 10, date: day(1) };
  expect(draw("b", 2, { pullWorkflowId: "pull/2" })).toEqual({ denial, needed: 2 });
  ledger.withdraw("b");
  expect([admit("c", { pull: 2 }), admit("d", { pull: 3 })]).toEqual([{ denial }, { usd: 1 }]);
  expect(admit("c", { pull: 2, date: day(2) })).toEqual({ usd: 10 });
});

test.each([
  [[1, 2], 1, 1],
  [[2, 1], 1, 1],
  [[1, 2], 2, 0],
  [[1], 2, 0],
  [[2], undefined, 0],
  [[undefined], 1, 0],
])("admitted to attempts %j and withdrawn by attempt %s, a run counts %i times", (attempts, withdrawer, runs) => {
  const { ledger, admit, draw } = ledgerWith({ usdPerDay: 10 });
  for (const attempt of attempts) admit("a", { attempt });
  ledger.withdraw("a", withdrawer);
  expect([ledger.totals.runs, "ceiling" in draw("a", 1)]).toEqual([runs, runs === 1]);
});

test("what a run holds survives midnight, but not a week", () => {
  const { ledger, admit, draw } = ledgerWith({ usdPerDay: 10 });
  admit("a");
  draw("a", 10);
  ledger.startDay(day(2), 24 * HOUR);
  expect(ledger.totals.usdReserved).toBe(10);
  ledger.startDay(day(9), 8 * 24 * HOUR);
  expect(ledger.totals.usdReserved).toBe(0);
});

test("a run that 0.1.0 admitted keeps its whole reservation", () => {
  const { admit, draw } = ledgerWith({ usdPerDay: 5 });
  const limits = { ...NONE, usdPerDay: 5, usdPerRun: 4, usdCeiling: null };
  expect([admit("old", { limits }), admit("new")]).toEqual([{ usd: 4 }, { usd: 5 }]);
  expect([draw("old", 1), draw("new", 2)]).toMatchObject([{ ceiling: 4 }, denied("usd", { held: true })]);
});

test("50 background reviews run two at a time and leave half the day, and new reviews are woken before them", () => {
  const { ledger, admit } = ledgerWith({ runsPerDay: 50, backgroundAtOnce: 2 });
  const again = (pull) => admit(`again-${pull}`, { pull, background: true });
  const running = Array.from({ length: 50 }, (_, pull) => pull).filter((pull) => "usd" in again(pull));
  expect(running).toEqual([0, 1]);
  for (const pull of running) {
    ledger.release(`again-${pull}`, 0);
    const woken = ledger.state.woken.splice(0).map((id) => Number(id.slice(5)));
    running.push(...woken.filter((other) => "usd" in again(other)));
  }
  expect(running).toHaveLength(25);
  const fresh = Array.from({ length: 26 }, (_, index) => admit(`new-${index}`, { pull: 100 + index }));
  expect(fresh).toEqual([...Array(25).fill({ usd: null }), denied("daily")]);
  ledger.startDay(day(2), 0);
  expect([ledger.state.woken[0], ledger.state.woken.length]).toEqual(["pull/125", 26]);
});

test("background reviews leave half of the day's dollars", () => {
  const { ledger, admit } = ledgerWith({ usdPerDay: 10 });
  admit("a");
  ledger.release("a", 5);
  expect([admit("b", { background: true }), admit("c")]).toEqual([denied("background"), { usd: 5 }]);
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

test("the jails that an outage ends do not pile up, and what they spent counts once", () => {
  const { ledger, admit, draw } = ledgerWith({ usdPerDay: 5 });
  admit("a");
  const close = (grantId, spent) => ledger.hold("a", { grantId, sequence: LAST_SEQUENCE, spent, ceiling: spent });
  close("paid", 1);
  for (let jail = 0; jail < 300; jail++) {
    draw("a", 0.5, { grantId: `${jail}` });
    close(`${jail}`, 0);
  }
  close("paid", 1);
  expect(draw("a", 0.5, { grantId: "299" })).toHaveProperty("denial");
  expect(ledger.state.entries[0].holds).toHaveLength(5);
  expect(ledger.totals).toMatchObject({ usdSpent: 1, usdReserved: 0 });
});

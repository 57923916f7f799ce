import { describe, expect, test } from "@jest/globals";
import { answer } from "../../support/provider.ts";
import { ANTHROPIC, BUG, call, inOrder, OPENAI, OPENROUTER, TARGETS, useAgent } from "./harness.ts";

const runAgent = useAgent();
const FINAL = answer({ findings: [BUG] });
const ANSWERED = { code: 0, stdout: `${FINAL}\n`, limit: null, violations: [] };
const READ = { calls: [call("read_file", { path: "big.txt" })] };
const AT_ONCE = { "retry-after": "0" };

/** Reads for as long as it may, then needs the repair. */
function greedy(turn) {
  if (turn.mayCallTools) return { calls: [...READ.calls, call("run", { command: "cat big.txt" })] };
  return { text: turn.lastUserText.includes("could not be used") ? FINAL : "It subtracts." };
}

describe.each(TARGETS)("on the $api API", (target) => {
  test.each([{ tokens: 100_000 }, { usd: 0.25 }])("a greedy model still answers within %j", async (limits) => {
    const run = await runAgent(target, greedy, { limits });
    expect(run).toMatchObject(ANSWERED);
    expect(run.lines).toContain("read big.txt");
  });

  test("passing errors are retried, and half an answer is never used", async () => {
    const broken = (cutOff) => ({ text: answer(), cutOff });
    const script = inOrder(
      broken("end"),
      { status: 429, message: "Slow down.", headers: AT_ONCE },
      { status: 529, message: "Overloaded", headers: AT_ONCE },
      READ,
      broken("reset"),
      READ,
      broken("error"),
      { text: FINAL },
    );
    const run = await runAgent(target, script);
    expect(run).toMatchObject({ ...ANSWERED, usage: { requests: 8 } });
    expect(run.bodies[3]).toEqual(run.bodies[0]);
  });

  test("a context-length error drops the last results and asks for the answer", async () => {
    const message =
      target === ANTHROPIC ? "prompt is too long: 9 tokens > 8 maximum" : "Your input exceeds the context window.";
    const small = { calls: [call("read_file", { path: "src/math.js" })] };
    const script = inOrder(small, READ, { status: 400, message }, { text: FINAL });
    expect(await runAgent(target, script)).toMatchObject(ANSWERED);
    expect(script.turns[3]).toMatchObject({
      mayCallTools: false,
      toolResults: [expect.stringContaining("a - b"), expect.stringContaining("Dropped")],
    });
  });
});

describe("wrapping up", () => {
  test("three requests are a look, the answer and its repair", async () => {
    expect(await runAgent(OPENAI, greedy, { limits: { requests: 3 } })).toMatchObject({
      ...ANSWERED,
      usage: { requests: 3 },
    });
  });

  test("one request is the answer", async () => {
    const script = (turn) => (turn.mayCallTools ? READ : { text: FINAL });
    expect(await runAgent(ANTHROPIC, script, { limits: { requests: 1 } })).toMatchObject(ANSWERED);
  });

  test("comes before the context window fills", async () => {
    const script = inOrder({ ...READ, usage: { input: 1000, cacheRead: 180_000, output: 50 } }, { text: FINAL });
    expect(await runAgent(ANTHROPIC, script)).toMatchObject(ANSWERED);
    expect(script.turns.map((turn) => turn.mayCallTools)).toEqual([true, false]);
  });

  test("comes before the time ends", async () => {
    const script = (turn) => (turn.mayCallTools ? { calls: [call("run", { command: "sleep 500" })] } : { text: FINAL });
    expect(await runAgent(OPENROUTER, script, { seconds: 3 })).toMatchObject(ANSWERED);
  });

  test("holds with a server that reports no usage and ignores tool_choice", async () => {
    const script = (turn) => ({
      ...(turn.lastUserText.includes("could not be used") ? { text: FINAL } : READ),
      usage: null,
    });
    const local = { api: "chat", provider: "openai", model: "qwen3-coder" };
    expect(await runAgent(local, script, { limits: { tokens: 200_000 } })).toMatchObject(ANSWERED);
  });

  test("a task too large for the budget gets the proxy's refusal, once", async () => {
    const run = await runAgent(OPENAI, greedy, { prompt: "word ".repeat(80_000), limits: { tokens: 100_000 } });
    expect(run).toMatchObject({ code: 1, bodies: [], limit: expect.stringContaining("budget of 100k tokens") });
    expect(run.lines.at(-1)).toContain(run.limit);
  });
});

describe("failing", () => {
  test("a provider that stays down gets five tries", async () => {
    const run = await runAgent(OPENROUTER, inOrder({ status: 503, message: "Down\nfor now.", headers: AT_ONCE }));
    expect(run).toMatchObject({ code: 1, stdout: "", usage: { requests: 5 } });
    expect(run.lines.at(-1)).toBe("OpenRouter answered 503: Down for now.");
  });

  test("a wrong key gets one try and one line", async () => {
    const run = await runAgent(ANTHROPIC, inOrder({ text: FINAL }), { key: "wrong-key" });
    expect(run).toMatchObject({
      code: 1,
      usage: { requests: 1 },
      lines: [expect.stringMatching(/^Anthropic answered 401: /)],
    });
  });
});

import { randomUUID } from "node:crypto";
import { afterAll, describe, expect, test } from "@jest/globals";
import { agentCommand } from "../../activities/jail/agent-command.ts";
import { agentChoice } from "../../domain/agent-choice.ts";
import { Budget } from "../../domain/spend/budget.ts";
import { openGrant } from "../../infra/db/journal.ts";
import { openJail } from "../../infra/jail/open-jail.ts";
import { createProxy } from "../../infra/proxy/proxy.ts";
import { KEY } from "../e2e/review-support.ts";
import { makeClone } from "../integration/agent/harness.ts";
import { freshDatabase } from "../support/database.ts";
import { runJailed } from "../support/jail-behaviour.ts";
import { PROGRAMS, providerFor } from "./programs.ts";

const [database, jail] = await Promise.all([freshDatabase(), openJail(() => {})]);
afterAll(() => database.close());

describe.each(PROGRAMS)("$runtime", ({ runtime, provider, read, edit }) => {
  async function work(replies, spec) {
    const { url } = await providerFor(provider, ({ step }) => replies[step]);
    const upstreams = { [provider]: { url, key: KEY } };
    const config = { runtime, ...agentChoice(runtime, null, null, [provider]) };
    const runId = randomUUID();
    const grant = new Budget(runId, { requests: 10, tokens: 1_000_000, usd: null }).grant();
    const { command, ...launch } = await agentCommand(config, grant, upstreams);
    const journal = await openGrant(database.db, grant.id, runId);
    const proxy = createProxy({ grant, journal, upstreams, models: [config.model], prices: {}, onStop: () => {} });
    const result = await runJailed(jail, command, {
      ...launch,
      ...spec,
      checkout: makeClone,
      onModelConnection: proxy.accept,
    });
    expect(await proxy.close()).toEqual({ limit: null, providerFailure: null, refusal: null });
    return result;
  }

  test("makes a fix, and leaves nothing else in the clone", async () => {
    const replies = [{ calls: [read] }, { calls: [edit] }, { text: "It adds again." }];
    const { patch, printed, ...result } = await work(replies, { job: "fix", patchAgainst: "HEAD" });
    expect(result).toMatchObject({ code: 0, stdout: "It adds again.\n" });
    expect(patch.toString().match(/^(diff|[-+] ).*/gm)).toEqual([
      "diff --git a/src/math.js b/src/math.js",
      "-  return a - b;",
      "+  return a + b;",
    ]);
    expect(printed.stderr).toMatch(/^Edit .*math\.js$/m);
  });

  test.each(["verify", "audit"])("answers a long %s prompt", async (job) => {
    const prompt = "Is this line right?\n".repeat(10_000);
    expect(await work([{ text: "It is." }], { job, prompt })).toMatchObject({ code: 0, stdout: "It is.\n" });
  });
});

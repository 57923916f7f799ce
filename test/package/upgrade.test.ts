import { afterAll, expect, test } from "@jest/globals";
import { agentFor, BUG, bodyOf, honestReview, projectIn, RIGHT, writes } from "../e2e/life-support.ts";
import { apiClient } from "../support/api-client.ts";
import { startAssay } from "../support/command.ts";
import { answer, startProvider } from "../support/provider.ts";
import { buildRelease, RELEASES } from "../support/release.ts";
import { repositories } from "../support/repository.ts";
import { ADMIN, eventually, MODEL_KEY, PROXY_SECRET } from "../support/service.ts";

const folders = repositories();
const cleanUps = [];
afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
  folders.remove();
});

/** The built-in agent's model finds the bug. A job in `unanswered` waits for ever, and is listed in `waiting`. */
async function startModel() {
  const unanswered = new Set(["reviewing review", "verifying verify", "auditing audit"]);
  const waiting = new Set<string>();
  const provider = await startProvider({
    key: MODEL_KEY,
    async script({ model, prompt }) {
      if (prompt.startsWith("You are fixing")) return { text: writes("math.js", RIGHT) };
      if (model === "shell") return { text: await honestReview(prompt) };
      const job = /^You are (review|audit)ing/.exec(prompt)?.[1] ?? "verify";
      if (unanswered.has(`${model} ${job}`)) await new Promise(() => waiting.add(`${model} ${job}`));
      const verdicts = [{ id: "F1", holds: true, reason: "It subtracts." }];
      return { text: job === "verify" ? JSON.stringify({ verdicts }) : answer({ findings: [BUG] }) };
    },
  });
  cleanUps.push(provider.close);
  return { url: provider.url, unanswered, waiting };
}

test.each(Object.entries(RELEASES))(
  "a home of %s, stopped with runs in flight, opens and goes on",
  async (_, commit) => {
    const model = await startModel();
    const env = {
      ASSAY_HOME: folders.folder(),
      ASSAY_PORT: "0",
      ASSAY_SHUTDOWN_SECONDS: "0",
      ASSAY_ADMINS: ADMIN,
      ASSAY_PROXY_SECRET: PROXY_SECRET,
      ASSAY_UPSTREAM_ANTHROPIC: model.url,
    };
    // The port changes at the restart, and the client follows it.
    const admin = {};
    async function serve(program?: string) {
      const serving = startAssay(["serve"], env, program);
      const stop = async () => serving.isRunning() && process.kill(serving.pid) && (await serving.ended);
      cleanUps.push(stop);
      const [, url] = await serving.printed(/Assay is at (\S+)/);
      Object.assign(admin, apiClient(url, { "x-assay-proxy-secret": PROXY_SECRET, "x-forwarded-email": ADMIN }));
      return stop;
    }
    const project = (name: string, settings) => projectIn({ as: () => admin }, folders, name, settings);
    const shell = { runtime: "custom", command: agentFor("shell") };

    const stopRelease = await serve(await buildRelease(commit, folders.folder()));
    const dismissed = await project("dismissed", shell);
    await dismissed.open();
    await dismissed.concluded("failure");
    await bodyOf(dismissed.send("patch", "/pulls/1/findings/F1", { state: "dismissed" }), 200);
    const fixing = await project("fixing", { ...shell, autofix: true, fix_approval: true });
    await fixing.open();
    await fixing.runsReach(2, "waiting");
    const reviewing = await project("reviewing", { model: "reviewing" });
    await reviewing.open();
    const verifying = await project("verifying", { model: "verifying" });
    await verifying.open();
    const auditing = await project("auditing", {});
    await bodyOf(auditing.send("post", "/audits", { ref: "feature", models: ["auditing"] }), 202);
    await eventually(() => model.waiting.size === model.unanswered.size, 180_000);
    await stopRelease();

    model.unanswered.clear();
    await serve();
    for (const shop of [reviewing, verifying]) {
      expect((await shop.concluded("failure")).output.title).toBe("1 blocking, 0 not blocking findings");
      expect(await shop.findings()).toMatchObject([{ id: "F1", title: BUG.title, verified: true }]);
      expect(await shop.list("/pulls/1/reviews")).toHaveLength(1);
    }
    await auditing.runsReach(1, "ready");

    await bodyOf(fixing.send("put", "/tasks/2/approvals/1", { approved: true }), 200);
    await fixing.runsReach(2, "ready");
    await fixing.concluded("success");
    expect(await fixing.findings()).toMatchObject([{ id: "F1", state: "fixed" }]);

    expect((await dismissed.check()).conclusion).toBe("success");
    await bodyOf(dismissed.send("patch", "/pulls/1/findings/F1", { state: "open" }), 200);
    expect((await dismissed.check()).conclusion).toBe("failure");
    await bodyOf(dismissed.send("patch", "/pulls/1/findings/F1", { state: "dismissed" }), 200);
    await dismissed.push({ "more.js": "more\n" });
    await dismissed.concluded("success");
    expect(await dismissed.findings()).toMatchObject([{ id: "F1", state: "dismissed" }]);
  },
);

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isActive } from "../../domain/run.ts";
import { startScratchStack } from "../../infra/stack/scratch-stack.ts";
import { procFile } from "../support/command.ts";
import type { Files } from "../support/repository.ts";
import type { Context } from "./benchmark.ts";
import { built, type Keep } from "./program.ts";
import { callerOf, headersOf, startRole } from "./real-service.ts";

const SETTINGS = { runtime: "custom", trigger: "request", fix_approval: true, analyzers: false, accept_terms: true };

/** `assay api` and `assay worker` as built, with a watch on both event loops. */
export async function startWatchedService({ repos }: Context, keep: Keep) {
  const stack = await keep(startScratchStack(repos.folder(), () => {}));
  const [home, log] = [repos.folder(), join(repos.folder(), "loop.log")];
  const env = {
    ASSAY_HOME: home,
    DATABASE_URL: stack.databaseUrl,
    TEMPORAL_ADDRESS: stack.temporalAddress,
    NODE_OPTIONS: `--import=${await built("loop-monitor")}`,
    LOOP_LOG: log,
  };
  const api = await keep(startRole("api", env));
  await keep(startRole("worker", env));
  const call = callerOf(api);
  await call("put", "/user/model-keys/anthropic", { key: "made-up-model-key", accept_terms: true });
  const megabytes = (field: string) =>
    Number(new RegExp(`${field}:\\s+(\\d+)`).exec(procFile(api.pid, "status"))[1]) / 1000;
  let projects = 0;

  /** A repository with one pull request of these files, whose fixer is a shell command. */
  async function project(change: Files, command = "true") {
    const git = repos.withChange({ "README.md": "A shop\n" }, change);
    const name = `shop${projects++}`;
    const path = `/repos/acme/${name}`;
    await call("post", "/repos", { owner: "acme", name, forge: "git", url: git.folder });
    await call("put", `${path}/settings`, { ...SETTINGS, command });
    await call("post", `${path}/pulls`, { title: "Values", head: "feature", base: "main" });
    return {
      git,
      name,
      call: (method, route: string) => call(method, `${path}${route}`),
      async text(address: string): Promise<string> {
        const response = await fetch(`${api.found}${address}`, { headers: headersOf() });
        if (!response.ok) throw new Error(`${address} was answered with ${response.status}.`);
        return response.text();
      },
      /** Asks for a fix, and returns its run once that waits or has ended. */
      async fix() {
        await call("post", `${path}/pulls/1/fixes`, { instructions: "Mend it" });
        for (const deadline = Date.now() + 300_000; Date.now() < deadline; await sleep(200)) {
          const [run] = (await call("get", `${path}/tasks?kind=fix`)).items[0].runs;
          if (run && (run.state === "waiting" || !isActive(run.state))) return run;
        }
        throw new Error("The fix did not end.");
      },
    };
  }

  return {
    home,
    databaseUrl: stack.databaseUrl,
    project,
    /** The longest that either event loop was held during `work`. */
    async heldDuring(work: () => Promise<unknown>): Promise<number> {
      writeFileSync(log, "");
      await work();
      await sleep(50);
      return readFileSync(log, "utf8")
        .split("\n")
        .map(Number)
        .reduce((a, b) => Math.max(a, b));
    },
    /** By how many MB the API's memory peaked above where it was. */
    async growthDuring(work: () => Promise<unknown>): Promise<number> {
      // Resets the peak.
      writeFileSync(`/proc/${api.pid}/clear_refs`, "5");
      const before = megabytes("VmRSS");
      await work();
      return megabytes("VmHWM") - before;
    },
  };
}

export type WatchedService = Awaited<ReturnType<typeof startWatchedService>>;

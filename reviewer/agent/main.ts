import { readFile } from "node:fs/promises";
import { messageOf } from "../../domain/errors.ts";
import { logProgress } from "../log-progress.ts";
import { Agent } from "./agent.ts";
import { checkModel } from "./check-model.ts";
import { readSettings } from "./settings.ts";

// The SDK would print its warnings to standard output, which holds only the answer.
globalThis.AI_SDK_LOG_WARNINGS = false;

function fail(error: unknown): never {
  logProgress(messageOf(error), 1000);
  process.exit(1);
}

process.on("uncaughtException", fail);

try {
  const settings = readSettings(process.env);
  const task = await readFile(settings.promptFile, "utf8");
  const launch = {
    runRequests: Number(process.env.ASSAY_RUN_REQUESTS),
    hasCheckpoints: process.env.ASSAY_CHECKPOINTS === "1",
  };
  const answer = process.argv.includes("--check-model")
    ? await checkModel(settings, task)
    : await new Agent(settings, task, launch).run();
  process.stdout.write(`${answer}\n`, () => process.exit(0));
} catch (error) {
  fail(error);
}

import { readFile } from "node:fs/promises";
import { messageOf } from "../../domain/errors.ts";
import { logProgress } from "../log-progress.ts";
import { Agent } from "./agent.ts";
import { checkModel } from "./check-model.ts";
import { readSettings } from "./settings.ts";

// The SDK would print its warnings to standard output, which holds only the answer.
globalThis.AI_SDK_LOG_WARNINGS = false;

// This also gets whatever the lines below throw.
process.on("uncaughtException", (error) => {
  logProgress(messageOf(error), 1000);
  process.exit(1);
});

const settings = readSettings(process.env);
const task = await readFile(settings.promptFile, "utf8");
const answer = await (process.argv.includes("--check-model")
  ? checkModel(settings, task)
  : new Agent(settings, task).run());
process.stdout.write(`${answer}\n`, () => process.exit(0));

import { interruption } from "../interruption.ts";
import { Progress } from "../progress.ts";
import { withScratchStack } from "../with-scratch-stack.ts";

export async function demo(): Promise<void> {
  process.stdout.write(
    "This demo's model is scripted, so it needs no key and costs nothing.\n" +
      "The workflows, the jail, the agent's tools, the proof's runs, the proxy and git are real.\n",
  );
  const watch = { progress: new Progress(), signal: interruption() };
  try {
    await withScratchStack(
      watch,
      () => import("./tour.ts"),
      ({ tour }, stack) => tour(stack, watch),
    );
  } catch (error) {
    throw watch.signal.reason ?? error;
  } finally {
    watch.progress.end();
  }
}

import { UserError } from "../../domain/errors.ts";
import type { Report } from "../../domain/report.ts";
import { findAgentPackage } from "../../infra/agents/packages.ts";
import { withScratchFolder } from "../../infra/stack/scratch-folder.ts";
import { assayHome } from "../../infra/system/home.ts";
import type { Watch } from "../progress.ts";
import { reportOfNoChange } from "./empty-report.ts";
import { reviewInKeeper } from "./keeper/client.ts";
import type { LocalChange } from "./local-change.ts";
import { modelAccess } from "./model-access.ts";
import type { AgentOptions } from "./options.ts";
import { prepareChange } from "./prepare-change.ts";

/** Reviews a change, for every command that does. It throws if the review cannot begin. */
export async function reviewChange(change: LocalChange, options: AgentOptions, watch: Watch): Promise<Report> {
  const { progress, signal } = watch;
  const access = await modelAccess(options, process.env);
  if (change.fix && access.config.runtime === "static")
    throw new UserError("--fix needs an agent, and --runtime static has none. Leave one of them out.");
  return withScratchFolder(assayHome(), async (dataFolder) => {
    const prepared = await prepareChange(change, dataFolder).finally(() => signal.throwIfAborted());
    if (prepared.isEmpty) prepared.notes.push(prepared.emptyNote);
    for (const note of prepared.notes) progress.line(note);
    if (prepared.isEmpty) return reportOfNoChange(prepared, access.config);

    const program = findAgentPackage(access.config.runtime);
    if (program) await (await import("../../infra/agents/ensure-agent.ts")).ensureAgent(program, progress.line, signal);
    const review = { ...prepared, ...access };
    // A forge's functions hold the user's token, and stay in this process.
    const report = review.forge ? null : await reviewInKeeper(review, watch);
    if (report) return report;
    const { withScratchStack } = await import("../with-scratch-stack.ts");
    return withScratchStack(
      watch,
      () => import("./pipeline.ts"),
      ({ runPipeline, withLocalWorker }, stack, jail) =>
        withLocalWorker(stack, (worker) => runPipeline({ ...review, ...watch }, worker, jail)),
    );
  });
}

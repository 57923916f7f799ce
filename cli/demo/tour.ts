import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { authorizePull } from "../../api/access.ts";
import { createPull, listCheckRuns, listComments } from "../../api/use-cases/pulls.ts";
import { getTask, getTranscript, listTasks } from "../../api/use-cases/tasks.ts";
import { UserError } from "../../domain/errors.ts";
import { isReproduced } from "../../domain/evidence/types.ts";
import { isActive } from "../../domain/run.ts";
import { listFindings } from "../../infra/db/findings.ts";
import type { ScratchStack } from "../../infra/stack/scratch-stack.ts";
import type { Watch } from "../progress.ts";
import { Narrator } from "./narrator.ts";
import { createSample } from "./sample.ts";
import { type ScratchService, withScratchService } from "./scratch-service.ts";
import { SCRIPTED_MODEL, startScriptedModel } from "./scripted-model.ts";

const MAX_WAIT_MS = 180_000;
const [REVIEW_TASK, FIX_TASK] = [1, 2];

/** Opens one pull request on a repository with autofix, and tells what the service then does by itself. */
export async function tour(stack: ScratchStack, watch: Watch): Promise<void> {
  const folder = join(stack.scratchFolder, "shop");
  await mkdir(folder);
  await createSample(folder);
  const model = await startScriptedModel();
  const settings = { provider: "openai", model: SCRIPTED_MODEL, autofix: true } as const;
  await withScratchService(stack, { folder, modelUrl: model.url, settings }, (service) =>
    narrate(service, watch),
  ).finally(model.close);
}

async function narrate(service: ScratchService, watch: Watch): Promise<void> {
  const { services, caller, repository } = service;
  const say = new Narrator(watch.progress);
  const checkOf = async (sha: string) => (await listCheckRuns(services, caller, { ...repository, sha })).items[0];
  const body = { title: "Apply coupons to the total", head: "coupons", base: "main" };
  const at = { ...repository, number: (await createPull(services, caller, { ...repository, body })).number };

  say.heading(`1. Pull request #${at.number}, "${body.title}", is opened and reviewed`, "Reviewing");
  const review = await waitForRun(service, watch, REVIEW_TASK, 1);
  say.steps(review.steps);
  const { pull } = await authorizePull(services, caller, at, "read");
  const findings = await listFindings(services.db, pull.id);
  for (const finding of findings) say.finding(finding);
  say.check(await checkOf(review.head_sha));
  if (!findings.some(isReproduced)) throw new UserError('The demo reproduced nothing. "assay doctor" may say why.');

  say.heading("2. Autofix commits to the branch", "Fixing");
  const fix = await waitForRun(service, watch, FIX_TASK, 1);
  say.steps(fix.steps);
  say.commit(fix.commit ?? "", fix.summary ?? "", fix.patch ?? "");

  say.heading("3. The proof runs on the new commit, which is then reviewed", "Reviewing again");
  const again = await waitForRun(service, watch, REVIEW_TASK, 2);
  say.steps(again.steps);
  const comments = await listComments(services, caller, { ...at, query: {} });
  for (const reply of comments.items.filter((comment) => comment.in_reply_to_id)) say.reply(reply);
  const check = await checkOf(again.head_sha);
  say.check(check);
  if (check?.conclusion !== "success") throw new UserError('The demo did not end green. "assay doctor" may say why.');
  say.closing();
}

/** Returns the run once it has ended, with its transcript's lines as `steps`. */
async function waitForRun(
  { services, caller, repository }: ScratchService,
  watch: Watch,
  task: number,
  number: number,
) {
  const at = { ...repository, number: task };
  for (const deadline = Date.now() + MAX_WAIT_MS; Date.now() < deadline; ) {
    await sleep(100, undefined, { signal: watch.signal });
    const { items } = await listTasks(services, caller, { ...repository, query: {} });
    if (!items.some((each) => each.number === task)) continue;
    const run = (await getTask(services, caller, at)).runs[number - 1];
    if (!run || isActive(run.state)) continue;
    if (run.error) throw new UserError(`The demo's ${run.reason} failed: ${run.error}`);
    const transcript = await getTranscript(services, caller, { ...at, query: { run: String(number) } });
    const logged = transcript.items.filter(({ stream }) => stream !== "stdout").map(({ text }) => text);
    return { ...run, steps: logged.join("").trim().split("\n") };
  }
  throw new UserError('The demo took too long. "assay doctor" may say why.');
}

import { hash } from "node:crypto";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { UserError } from "../../domain/errors.ts";
import { isBlocked, openFindings, type Report } from "../../domain/report.ts";
import { blocks } from "../../domain/review/verdict.ts";
import { pluralize, shortSha } from "../../domain/wording.ts";
import { LocalRepository } from "../../infra/git/local-repository.ts";
import { assayVersion } from "../../infra/system/files.ts";
import { interruption } from "../interruption.ts";
import { modelAccess } from "../local/model-access.ts";
import { reviewChange } from "../local/review-change.ts";
import { exitCodeOf, print, reportOfError } from "../output/outcome.ts";
import { Progress, type Watch } from "../progress.ts";
import { describeFinding } from "./dismiss.ts";
import { assayCommand } from "./files.ts";
import { type PastReview, type Push, secretsIn, withCloneIds, withReview } from "./memory.ts";
import { readMemory, writeMemory } from "./memory-file.ts";
import type { HookOptions } from "./options.ts";
import { type PushedChange, withPushedChange } from "./pushed-change.ts";
import { type PushedRef, parseUpdates, pushedRefs } from "./pushed-refs.ts";
import { joinWithPrevious, recall } from "./recall.ts";

const SECRET_ADVICE = "Amend the commit that added the secret. A later commit would leave it in the history.";

/** Reviews each ref that git is about to push, up to the first that does not pass. Returns the exit code. */
export async function reviewPush(remote: string, options: HookOptions): Promise<number> {
  const input = process.stdin.isTTY ? "typed by hand" : await text(process.stdin);
  const watch = { signal: interruption(), progress: new Progress() };
  const stopped = await findStop(remote, input, options, watch).catch(reportOfError);
  watch.progress.end();
  if (!stopped) return 0;
  await print(stopped, "text");
  process.stderr.write(adviceOn(stopped));
  return exitCodeOf(stopped, watch.signal);
}

async function findStop(remote: string, input: string, options: HookOptions, watch: Watch): Promise<Report | null> {
  if (options.refusal) throw new UserError(options.refusal);
  const updates = parseUpdates(input);
  const source = await LocalRepository.open(resolve(process.env.GIT_DIR ?? "."));
  // These would lead any git that an installer starts into the person's repository.
  for (const name of (await source.git(["rev-parse", "--local-env-vars"])).split("\n"))
    if (!name.startsWith("GIT_CONFIG_")) delete process.env[name];
  for await (const pushed of pushedRefs(source, remote, updates, options.base)) {
    const report = await withPushedChange(source, pushed, (change) =>
      reviewRef(source, pushed, change, options, watch),
    );
    if (report && exitCodeOf(report, watch.signal) !== 0) return report;
    refuseBuriedSecret(source, pushed, options);
    if (!report) continue;
    watch.progress.clear();
    await print(report, "text");
  }
  return null;
}

/** Null if the commits change no file. */
async function reviewRef(
  source: LocalRepository,
  { ref, head, commits }: PushedRef,
  { change, start, filesSince, copiesOfLine }: PushedChange,
  options: HookOptions,
  watch: Watch,
): Promise<Report | null> {
  const files = await filesSince(start);
  if (!files) throw new Error(`The commit ${start} is gone`);
  if (files.length === 0) return null;
  watch.progress.line(`Assay: ${pluralize(commits.length, "new commit")} for ${change.pull.headRef}`);
  const push: Push = { ref, start, head, files, reviewer: await reviewerOf(options) };
  const onDamage = () => watch.progress.line("The hook's memory is damaged or is another clone's, so it is not used.");
  const recalled = await recall(readMemory(source, onDamage), push, copiesOfLine);
  const report = await reviewChange({ ...change, memory: recalled.memory }, options, watch);

  // Read again, since a push from another work tree may have ended meanwhile.
  const { memory, findings } = withCloneIds(readMemory(source), report.findings, recalled.ids);
  if (report.memory) {
    const isPassed = report.check.conclusion === "success";
    const review: PastReview = { ...push, at: Date.now(), isPassed, memory: { ...report.memory, findings } };
    const updated = withReview(memory, review);
    writeMemory(source, updated);
    const joined = await joinWithPrevious(memory, review, filesSince);
    if (joined) writeMemory(source, withReview(readMemory(source), joined));
  }
  return { ...report, findings: openFindings({ findings }) };
}

/** A later commit takes a secret out of the diff, but not out of what is pushed. */
function refuseBuriedSecret(source: LocalRepository, { commits }: PushedRef, { blockOn }: HookOptions): void {
  const secret = secretsIn(readMemory(source), commits).find(({ finding }) => blocks(finding, blockOn));
  if (!secret) return;
  const dismiss = `${assayCommand()} hook dismiss ${secret.finding.id}`;
  throw new UserError(
    `${describeFinding(secret.finding)} is still in the commit ${shortSha(secret.commit)}, which this push would send. Take it out with "git rebase -i". If it is no secret, run: ${dismiss}`,
  );
}

/** A pass holds only for the agent, model and limits that gave it. */
async function reviewerOf(options: HookOptions): Promise<string> {
  return hash("sha256", JSON.stringify([assayVersion(), (await modelAccess(options, process.env)).config]));
}

function adviceOn(report: Report): string {
  const blocking = report.findings.filter((finding) => blocks(finding, report.details?.blockOn));
  const lines = [
    isBlocked(report) ? "The review stopped the push." : "The push was stopped, since it has not been fully reviewed.",
    ...(blocking.some(({ mark }) => mark) ? [SECRET_ADVICE] : []),
    ...(blocking.length > 0 ? ["Push again with a fix, or after dismissing a finding that is false:"] : []),
    ...blocking.map(({ id }) => `  ${assayCommand()} hook dismiss ${id}`),
    "To push anyway: git push --no-verify",
  ];
  return `${lines.join("\n")}\n`;
}

import { gatherDiscussion } from "../../app/pulls/gather-discussion.ts";
import { failedFor } from "../../domain/check.ts";
import { messageOf, UserError } from "../../domain/errors.ts";
import type { Report } from "../../domain/report.ts";
import { isForgeError } from "../../infra/forges/errors.ts";
import { withScratchFolder } from "../../infra/stack/scratch-folder.ts";
import { assayHome } from "../../infra/system/home.ts";
import { unlessInterrupted } from "../interruption.ts";
import { type LocalChange, localChange } from "../local/local-change.ts";
import { modelAccess } from "../local/model-access.ts";
import type { ReviewOptions } from "../local/options.ts";
import { reviewChange } from "../local/review-change.ts";
import type { Watch } from "../progress.ts";
import { type PullAddress, pullAddress, removeTokens } from "./address.ts";
import { earlierReview } from "./earlier-findings.ts";
import { fetchPull } from "./fetch-pull.ts";
import { hasHiddenFindings } from "./hidden-findings.ts";
import { checkCanPost, type Posting, postReport } from "./post-report.ts";

/** `assay review --pr URL`. It throws if the review cannot begin. */
export async function reviewPull(url: string, options: ReviewOptions, watch: Watch): Promise<Report> {
  const address = pullAddress(url, process.env);
  removeTokens(process.env);
  // Before a fetch that may be long.
  await modelAccess(options, process.env);
  const explain = (error: unknown) => explanationOf(error, address, options.post ? "post" : "read");
  const found = await unlessInterrupted(readPull(address, options, watch), watch.signal).catch((error) =>
    Promise.reject(isForgeError(error, ...ACCESS_ERRORS) ? new UserError(explain(error)) : error),
  );
  return withScratchFolder(assayHome(), async (parent) => {
    watch.progress.status(`Fetching ${found.pull.url}`);
    const { folder, oldPaths } = await unlessInterrupted(fetchPull(parent, found.forge, found.pull), watch.signal);
    const posting = { ...found, oldPaths };
    const report = await reviewChange(await changeIn(folder, posting), options, watch);
    if (!options.post || watch.signal.aborted) return report;
    watch.progress.showDoing("Posting");
    try {
      await unlessInterrupted(postReport(posting, report), watch.signal);
      watch.progress.line(`Posted on ${found.pull.url}`);
      return report;
    } catch (error) {
      return asUnposted(report, explain(error));
    }
  });
}

async function readPull(address: PullAddress, { post }: ReviewOptions, { progress }: Watch) {
  const { adapter, site, token, repository, number } = address;
  progress.showDoing(`Asking ${adapter.title}`);
  const forge = await adapter.openWithToken(site, token, repository);
  const pull = await forge.getPull(number);
  if (pull.state !== "open")
    throw new UserError(`${pull.url} is closed. Reopen it, or review its commits in a clone with --base and --head.`);
  if (post) await checkCanPost(forge, number);
  return { forge, pull, earlier: earlierReview(post ? await forge.listOwnComments(number) : []) };
}

async function changeIn(folder: string, { forge, pull, earlier }: Posting): Promise<LocalChange> {
  const { number, title, body, headRef, headSha, baseRef, baseSha } = pull;
  const findings = earlier.findings.map(({ finding }) => finding);
  return {
    ...(await localChange(folder, { base: baseSha, head: headSha })),
    pull: { number, title, body, headRef, headSha, baseRef, baseSha },
    emptyNote: `There is no change against ${baseRef}.`,
    // Never complete: no comment can vouch for a file, so each run reads them all.
    memory: earlier.sha && findings.length > 0 ? { sha: earlier.sha, findings, complete: null } : undefined,
    forge: {
      authorWrites: async () => !pull.isFork,
      readDiscussion: (_, commits) =>
        gatherDiscussion(pull, commits, {
          forge,
          repository: forge.repository,
          counts: ({ author, body }) => !author.isBot && !hasHiddenFindings(body),
          explain: (error) => (isForgeError(error, ...ACCESS_ERRORS) ? error.said : messageOf(error)),
        }),
    },
  };
}

const ACCESS_ERRORS = ["credentials", "permission", "not-found"] as const;

/** An adapter's own advice is for the service's connections. */
function explanationOf(error: unknown, { adapter, variable }: PullAddress, access: "read" | "post"): string {
  if (!isForgeError(error, ...ACCESS_ERRORS)) return messageOf(error);
  const fix = error.kind === "not-found" ? "Check the address, and set" : "Set";
  return `${error.said} ${fix} ${variable} to a valid token for that repository, with ${adapter.tokenNeeds[access]}.`;
}

/** The result is still shown, but it is no pass. */
function asUnposted(report: Report, reason: string): Report {
  const { check, run } = report;
  const error = [run.error, `The result was not posted in full. ${reason}`].filter(Boolean).join(" ");
  return { ...report, check: failedFor(check, "not posted"), run: { ...run, error } };
}

import { taskLink } from "../../domain/commands/replies.ts";
import { fixComment, needsComment } from "../../domain/fix/test-report.ts";
import { taskUrl } from "../../domain/links.ts";
import { fitMarkdown } from "../../domain/markdown/fit.ts";
import { listTestedFixes, saveReportedState } from "../../infra/db/fixes.ts";
import { nullIfNotFound } from "../../infra/forges/errors.ts";
import { postEach } from "./publish-replies.ts";
import type { Publishing } from "./publishing.ts";

/** Says what was run on each fix that was pushed, or that its tests hold back. A held fix's one comment follows its fate. */
export async function publishFixTests({ db, forge, repository, pull, publicUrl }: Publishing): Promise<void> {
  const due = (await listTestedFixes(db, pull.id)).filter(({ run, tests }) =>
    run.reportedState === null ? needsComment(run, tests) : run.reportedState !== run.state,
  );
  await postEach(due, async ({ run, task, tests }) => {
    const fixPull = run.fix?.pullNumber ? await forge.getPull(run.fix.pullNumber).catch(nullIfNotFound) : null;
    const text = fixComment(run, tests, taskLink(publicUrl, repository, task.number), fixPull?.url);
    const body = fitMarkdown(text, forge.bodyLimit, taskUrl(publicUrl, repository, task.number));
    // The body of a fix's own pull request tells of its first run only.
    const numbers = [pull.number, ...(run.number > 1 && task.fixPullNumber ? [task.fixPullNumber] : [])];
    for (const number of numbers) await forge.ensureComment(number, `${run.id}.tests`, body);
    await saveReportedState(db, run.id, run.state);
  });
}

import { withoutThinking } from "../../../domain/findings/thinking.ts";
import { shorten } from "../../../domain/markdown/characters.ts";
import { cleanMarkdown } from "../../../domain/markdown/clean.ts";
import { answerPrompt } from "../../../domain/prompts/answer-prompt.ts";
import type { Question } from "../../../domain/pull/intent.ts";
import { listFindings } from "../../../infra/db/findings.ts";
import { only } from "../../../infra/db/only.ts";
import { listPullRuns, type RunContext } from "../../../infra/db/runs.ts";
import { readRepositoryConfig, readRules } from "../../../infra/git/read-guidance.ts";
import { changedEntries, namesOf } from "../../../infra/git/tree-entries.ts";
import type { Dependencies } from "../../support/dependencies.ts";
import { mirrorFor } from "../../support/mirror-for.ts";
import { cloneFor } from "../clone-for.ts";
import type { Job } from "../job.ts";

const MAX_CHARACTERS = 8000;

export async function answerJob(deps: Dependencies, context: RunContext, asked: Question): Promise<Job> {
  const { pull, run } = context;
  const mirror = await mirrorFor(deps, context);
  const base = (await mirror.findMergeBase(run.baseSha, run.headSha)) ?? run.baseSha;
  const finding = only((await listFindings(deps.db, pull.id)).filter(({ id }) => id === asked.finding));
  const rules = await readRules(mirror, run.baseSha, [finding.path]);
  const changed = (await changedEntries(mirror, base, run.headSha)).flatMap(namesOf);
  const config = await readRepositoryConfig(mirror, run.baseSha, changed, run.headSha);
  const earlier = (await listPullRuns(deps.db, pull.id)).flatMap(({ question, summary }) =>
    question?.finding === finding.id && summary ? [{ question: question.text, answer: summary }] : [],
  );
  return {
    job: "answer",
    prompt: answerPrompt({ pullNumber: pull.number, finding, rules, earlier, question: asked.text }),
    ...(await cloneFor(deps, context, { base, config })),
    read({ stdout }) {
      const reply = cleanMarkdown(shorten(withoutThinking(stdout).trim(), MAX_CHARACTERS));
      return reply ? { reply } : { failure: { title: "No usable answer", message: "The agent said nothing." } };
    },
  };
}

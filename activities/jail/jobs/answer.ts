import { withoutThinking } from "../../../domain/findings/thinking.ts";
import { shorten } from "../../../domain/markdown/characters.ts";
import { cleanMarkdown } from "../../../domain/markdown/clean.ts";
import { answerPrompt } from "../../../domain/prompts/answer-prompt.ts";
import { only } from "../../../infra/db/database.ts";
import { listFindings } from "../../../infra/db/findings.ts";
import { getRunContext, listPullRuns, type RunScope } from "../../../infra/db/runs.ts";
import { readRules } from "../../../infra/git/read-guidance.ts";
import { type Dependencies, ensureMirror } from "../../support/dependencies.ts";
import { cloneFor, readChange } from "../../support/job-inputs.ts";
import { noUsableAnswer } from "../failures.ts";
import type { Job } from "../job.ts";

const MAX_CHARACTERS = 8000;

/** Answers a question in a finding's thread. */
export async function answerJob(deps: Dependencies, scope: RunScope): Promise<Job> {
  const { pull, run } = await getRunContext(deps.db, scope.run.id);
  const asked = run.question;
  if (!asked) throw new Error("The run has no question");
  const mirror = await ensureMirror(deps, scope);
  const finding = only((await listFindings(deps.db, pull.id)).filter(({ id }) => id === asked.finding));
  const rules = await readRules(mirror, run.baseSha, [finding.path]);
  const earlier = (await listPullRuns(deps.db, pull.id)).flatMap(({ question, summary }) =>
    question?.finding === finding.id && summary ? [{ question: question.text, answer: summary }] : [],
  );
  return {
    kind: "agent",
    role: "answer",
    prompt: answerPrompt({ pullNumber: pull.number, finding, rules, earlier, question: asked.text }),
    ...(await cloneFor(deps, mirror, scope, await readChange(mirror, scope))),
    isProse: true,
    read({ stdout }) {
      const reply = cleanMarkdown(shorten(withoutThinking(stdout).trim(), MAX_CHARACTERS));
      return reply ? { reply } : noUsableAnswer("The agent said nothing.");
    },
  };
}

import { collapsedPrompt } from "../findings/agent-prompt.ts";
import { renderFindingList } from "../findings/render.ts";
import type { Finding } from "../findings/types.ts";
import { cleanMarkdown } from "../markdown/clean.ts";
import { fitMarkdown } from "../markdown/fit.ts";
import { paragraphs, section, shortSha } from "../wording.ts";
import { NO_CHANGE } from "./coverage.ts";
import { environmentLogs, environmentText } from "./environment-text.ts";
import type { Reconciled } from "./reconcile.ts";
import type { Snapshot } from "./snapshot.ts";
import { headline, MAX_BODY, notesText, preMergeText, type ReviewStatus, signature } from "./summary-and-check.ts";
import { renderSkipped } from "./verdict.ts";

const MAX_SUMMARY = 8000;

export const DIFF_ONLY =
  "Reviewed from the diff alone: the limit on requests left the model no tool call, so it read no other code.";

export function cleanSummary(text: string): string {
  return fitMarkdown(cleanMarkdown(text), MAX_SUMMARY, null);
}

/** Why no agent read the change, when none did. */
export function shortcutText(shortcut: Snapshot["shortcut"] | "static", earlierSha: string | null): string {
  if (shortcut === null) return "";
  if (shortcut === "no change") return NO_CHANGE;
  if (shortcut === "nothing to read") return "No file was read: each new change is in a skipped file.";
  if (shortcut === "static") return "Only the static analyzers ran. No model read this change.";
  const earlier = earlierSha ? ` from ${shortSha(earlierSha)}` : "";
  return `The changed files and the rules are the same, and the base has gained nothing related, so the review is carried over${earlier} with no model request.`;
}

export function reviewBody(status: Omit<ReviewStatus, "usage">, { added, fixed }: Omit<Reconciled, "all">): string {
  const listed = (label: string, list: Finding[]) =>
    list.length > 0 ? `${label}: ${list.map(({ id }) => id).join(", ")}.` : "";
  const open = status.findings.filter(({ state }) => state === "open");
  const isAdded = new Set(added);
  const stillOpen = open.filter((finding) => !isAdded.has(finding));
  const notInline = open.filter(({ inline }) => !inline);
  const { notes, preMerge, environment, skipped, blockOn } = status.result;
  const textAround = (list: string) =>
    paragraphs(
      headline(status),
      status.summary,
      notesText(notes),
      preMergeText(preMerge),
      environmentText(environment),
      listed("Fixed", fixed),
      listed("Still open", stillOpen),
      section("**Findings with no inline comment**", list),
      renderSkipped(skipped),
    );
  const ending = paragraphs(environmentLogs(environment), collapsedPrompt(notInline), signature(status));
  const room = MAX_BODY - ending.length - 2;
  const list = renderFindingList(notInline, blockOn, room - textAround(" ").length);
  return paragraphs(fitMarkdown(textAround(list), room, status.url), ending);
}

import { deflateSync, inflateSync } from "node:zlib";
import { z } from "zod";
import type { Finding } from "../../domain/findings/types.ts";
import { parseJson } from "../../domain/json.ts";
import { shorten } from "../../domain/markdown/characters.ts";
import { fitMarkdown } from "../../domain/markdown/fit.ts";
import { blocks } from "../../domain/review/verdict.ts";
import { FULL_SHA } from "../../domain/wording.ts";
import { orElse } from "../../infra/system/files.ts";

/** It also bounds what a block inflates to, at about 15 MB. */
const MAX_BLOCK_LENGTH = 20_000;
const BLOCK = new RegExp(`<!-- assay-findings:([A-Za-z\\d+/=]{0,${MAX_BLOCK_LENGTH}}) -->`);

const Line = z.int32().nonnegative();
const Flag = z.literal(true).optional();

/** It has no "dismissed", since a comment cannot show who may dismiss. */
const Stored: z.ZodType<Finding> = z.object({
  id: z.string().regex(/^F[1-9]\d{0,5}$/),
  state: z.enum(["open", "fixed"]),
  commentId: z.null(),
  path: z.string(),
  line: Line,
  startLine: Line.nullable(),
  side: z.enum(["LEFT", "RIGHT"]),
  severity: z.enum(["blocking", "not_blocking"]),
  title: z.string(),
  body: z.string(),
  suggestion: z.string().nullable(),
  inline: z.boolean(),
  excerpt: z.array(
    z.object({
      kind: z.enum(["context", "added", "removed"]),
      oldLine: Line.nullable(),
      newLine: Line.nullable(),
      text: z.string(),
    }),
  ),
  byAnalyzer: z.boolean().optional(),
  mark: z.string().optional(),
  verified: z.boolean().optional(),
  isOpinion: Flag,
  evidence: z
    .object({
      status: z.enum(["reproduced", "not_reproduced"]),
      files: z.record(z.string(), z.string()),
      command: z.string(),
      expect: z.string(),
      reason: z.string(),
      output: z.string(),
      control: z.enum(["base", "fix"]).nullable(),
      isSuggestionTested: Flag,
      couldNotRun: Flag,
      isUnfitToRun: Flag,
      preparation: z.array(z.string()).optional(),
    })
    .optional(),
});

const Block = z.object({ sha: z.string().regex(FULL_SHA).nullable(), findings: z.array(Stored) });

/**
 * A hidden block that holds the findings and the commit last reviewed, for the next run. It must come before any model's text.
 * What is too long is cut to what matching needs, and then the least important findings are left out.
 */
export function hideFindings(sha: string | null, findings: Finding[]): string {
  const ranked = findings.map(withoutFixedCode).sort((a, b) => rankOf(a) - rankOf(b));
  let block = blockOf(sha, ranked);
  for (let count = ranked.length; block.length > MAX_BLOCK_LENGTH; count = Math.floor(count * 0.8))
    block = blockOf(sha, ranked.slice(0, count).map(abridged));
  return block;
}

/** Only for a comment of our own. A damaged block holds nothing. */
export function hiddenIn(body: string): z.infer<typeof Block> {
  const packed = Buffer.from(BLOCK.exec(body)?.[1] ?? "", "base64");
  const json = orElse(() => inflateSync(packed).toString(), "");
  return Block.safeParse(parseJson(json)).data ?? { sha: null, findings: [] };
}

export function hasHiddenFindings(body: string): boolean {
  return BLOCK.test(body);
}

function blockOf(sha: string | null, findings: Finding[]): string {
  const json = JSON.stringify({ sha, findings: findings.map((finding) => ({ ...finding, commentId: null })) });
  return `<!-- assay-findings:${deflateSync(json).toString("base64")} -->`;
}

/** A finding that is left out is forgotten, and no longer fails the job. */
function rankOf(finding: Finding): number {
  return [blocks(finding, "reproduced"), blocks(finding), finding.state === "open", true].indexOf(true);
}

/** Nothing is matched to a fixed finding, and its code may be a password that its author has taken out of the history. */
function withoutFixedCode(finding: Finding): Finding {
  if (finding.state !== "fixed") return finding;
  return { ...finding, excerpt: [], suggestion: null, evidence: undefined, mark: undefined };
}

function abridged({ evidence: _, ...finding }: Finding): Finding {
  const excerpt = finding.excerpt.slice(-20).map((line) => ({ ...line, text: shorten(line.text, 200) }));
  return { ...finding, body: fitMarkdown(finding.body, 500, null), suggestion: null, excerpt };
}

import { bySeverity } from "../findings/place.ts";
import { type Candidate, CONFIDENCES } from "../findings/types.ts";
import { shorten } from "../markdown/characters.ts";
import { cleanMarkdown, cleanTitle } from "../markdown/clean.ts";
import { isRepeat } from "../review/same-finding.ts";
import type { AuditFinding } from "./report.ts";

const MOST_CHARACTERS = 8000;

export interface Claim extends Candidate {
  model: string;
  /** The jail that it came from. */
  reading: string;
}

const doubt = ({ confidence }: Claim) => (confidence ? CONFIDENCES.indexOf(confidence) : CONFIDENCES.length);
const cleaned = (text: string) => cleanMarkdown(shorten(text, MOST_CHARACTERS));

/** One finding for each problem, in the words of its gravest and surest claim. `readersOf` answered on a file. */
export function mergeClaims(claims: Claim[], readersOf: (path: string) => string[]): AuditFinding[] {
  const groups: { lead: Claim; all: Claim[] }[] = [];
  for (const claim of claims.toSorted((a, b) => bySeverity(a, b) || doubt(a) - doubt(b))) {
    // One agent that reports two things on a line means both.
    const group = groups.find(
      ({ all }) => all.some((other) => isRepeat(other, claim)) && all.every(({ reading }) => reading !== claim.reading),
    );
    if (group) group.all.push(claim);
    else groups.push({ lead: claim, all: [claim] });
  }
  return groups
    .map(({ lead, all }) => ({
      lead,
      models: [...new Set(all.map(({ model }) => model))].sort(),
      advice: all.find(({ advice }) => advice)?.advice,
    }))
    .sort((a, b) => bySeverity(a.lead, b.lead) || b.models.length - a.models.length)
    .map(({ lead, models, advice }, index) => ({
      id: `A${index + 1}`,
      path: lead.path,
      line: lead.line,
      severity: lead.severity,
      confidence: lead.confidence ?? null,
      title: cleanTitle(lead.title),
      body: cleaned(lead.body),
      advice: advice ? cleaned(advice) : null,
      models,
      silent_models: readersOf(lead.path).filter((model) => !models.includes(model)),
    }));
}

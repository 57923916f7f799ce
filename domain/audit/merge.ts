import { mapYielding } from "../collections.ts";
import { bySeverity } from "../findings/place.ts";
import { type Candidate, CONFIDENCES } from "../findings/types.ts";
import { shorten } from "../markdown/characters.ts";
import { batchCleaner, cleanTitle } from "../markdown/clean.ts";
import { neighbourFinder } from "../review/neighbours.ts";
import { isDuplicate } from "../review/same-finding.ts";
import type { AuditFinding } from "./report.ts";

const MAX_CHARACTERS = 8000;

export interface Claim extends Candidate {
  model: string;
  /** The key of the job that reported it. */
  job: string;
}

const uncertainty = ({ confidence }: Claim) => (confidence ? CONFIDENCES.indexOf(confidence) : CONFIDENCES.length);

/** Merges duplicates, keeping the text of the most severe and confident. `readersOf` gives the models that read a file. */
export async function mergeClaims(claims: Claim[], readersOf: (path: string) => string[]): Promise<AuditFinding[]> {
  const groups = (await groupDuplicates(claims))
    .map(({ lead, all }) => ({
      lead,
      models: [...new Set(all.map(({ model }) => model))].sort(),
      advice: all.find(({ advice }) => advice)?.advice,
    }))
    .sort((a, b) => bySeverity(a.lead, b.lead) || b.models.length - a.models.length);
  const clean = batchCleaner(groups.length);
  const cleaned = (text: string) => clean(shorten(text, MAX_CHARACTERS));
  return mapYielding(groups, ({ lead, models, advice }, index) => ({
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

async function groupDuplicates(claims: Claim[]) {
  const neighboursOf = neighbourFinder(claims, (claim) => claim);
  const groupOf = new Map<Claim, { lead: Claim; all: Claim[]; jobs: Set<string> }>();
  const ranked = claims.toSorted((a, b) => bySeverity(a, b) || uncertainty(a) - uncertainty(b));
  await mapYielding(ranked, (claim) => {
    // Two claims from the same job are never duplicates, even on one line.
    const [duplicate] = neighboursOf(claim)
      .filter((other) => groupOf.get(other)?.jobs.has(claim.job) === false && isDuplicate(other, claim))
      .sort((a, b) => Math.abs(a.line - claim.line) - Math.abs(b.line - claim.line));
    const group = (duplicate && groupOf.get(duplicate)) ?? { lead: claim, all: [], jobs: new Set<string>() };
    group.all.push(claim);
    group.jobs.add(claim.job);
    groupOf.set(claim, group);
  });
  return [...new Set(groupOf.values())];
}

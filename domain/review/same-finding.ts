import { mapYielding } from "../collections.ts";
import { lineOn } from "../findings/anchor.ts";
import type { Candidate, Finding, PlacedFinding } from "../findings/types.ts";
import {
  describeSameProblem,
  type FindingTerms,
  isVagueRestatement,
  nameDifferentCode,
  termsOf,
} from "./finding-terms.ts";
import { neighbourFinder } from "./neighbours.ts";
import { codeOf, type Relocated } from "./relocate.ts";

const NEARBY_LINES = 10;

/** A finding of the present review. `id` is that of the earlier one which the agent says it corrects. */
export interface Reported {
  finding: PlacedFinding;
  id: string | null;
}

type WithTerms<T> = T & { terms: FindingTerms };

/** Maps an earlier finding's id to the reported finding that repeats it. One to one, closest matches first. */
export async function matchToEarlier(earlier: Relocated[], reported: Reported[]): Promise<Map<string, PlacedFinding>> {
  const withTerms = <T extends { finding: PlacedFinding }>(item: T) => ({ ...item, terms: termsOf(item.finding) });
  const candidates = await mapYielding(earlier.length > 0 ? reported : [], withTerms);
  const order = new Map(candidates.map((candidate, index) => [candidate, index]));
  const neighboursOf = neighbourFinder(candidates, ({ finding }) => finding);
  const byId = new Map(candidates.map((candidate) => [candidate.id, candidate]));
  const pairsOfEach = await mapYielding(earlier, (relocated) => {
    const near = [...new Set([...neighboursOf(relocated.finding), byId.get(relocated.finding.id) ?? []].flat())];
    if (near.length === 0) return [];
    const old = withTerms(relocated);
    return near
      .filter((candidate) => isSameFinding(old, candidate))
      .sort((a, b) => (order.get(a) ?? 0) - (order.get(b) ?? 0))
      .map(({ finding, id }) => ({
        id: old.finding.id,
        finding,
        distance:
          Math.abs(finding.line - old.finding.line) +
          Number(id !== old.finding.id) / 2 +
          Number(finding.title !== old.finding.title) +
          Number(finding.body !== old.finding.body) / 4,
      }));
  });
  const matches = new Map<string, PlacedFinding>();
  const taken = new Set<PlacedFinding>();
  for (const { id, finding } of pairsOfEach.flat().sort((a, b) => a.distance - b.distance)) {
    if (matches.has(id) || taken.has(finding)) continue;
    matches.set(id, finding);
    taken.add(finding);
  }
  return matches;
}

/** Needs the same place and the same problem. In doubt a finding is new: a duplicate is better than a lost finding. */
function isSameFinding(earlier: WithTerms<Relocated>, reported: WithTerms<Reported>): boolean {
  const [old, now] = [earlier.finding, reported.finding];
  if (old.path !== now.path || Boolean(old.byAnalyzer) !== Boolean(now.byAnalyzer) || old.mark !== now.mark)
    return false;
  if (old.mark) return true;
  // An id is not taken on trust, since some models number their new findings from F1.
  const isNamed = old.state === "open" && reported.id === old.id;
  const isInPlace = isSamePlace(earlier, now);
  if (!isInPlace && (!isNamed || earlier.isAnchored)) return false;
  // Dismissing a remark must not hide a serious problem that turns up in the same place.
  if (old.state === "dismissed" && old.severity !== "blocking" && now.severity === "blocking") return false;
  const isRestatement =
    old.state === "open" &&
    old.severity === now.severity &&
    earlier.isAnchored &&
    isVagueRestatement(earlier.terms, reported.terms);
  const isSameProblem = old.byAnalyzer
    ? old.title === now.title
    : isRestatement || describeSameProblem(earlier.terms, reported.terms);
  if (isSameProblem || !isNamed) return isSameProblem;
  const sharesWord = [...earlier.terms.title].some((word) => reported.terms.title.has(word));
  return old.severity === now.severity && sharesWord && !nameDifferentCode(earlier.terms, reported.terms);
}

function isSamePlace({ finding: old, isAnchored }: Relocated, now: PlacedFinding): boolean {
  const sharesLines =
    old.side === now.side && (now.startLine ?? now.line) <= old.line && (old.startLine ?? old.line) <= now.line;
  // While the old line still exists, the same words on another line mean a second instance.
  if (isAnchored) return sharesLines && !(old.state === "dismissed" && coversOtherCode(old, now));
  // A dismissal covers only the code that the person saw. Outside the diff, only the line number identifies that code.
  if (old.state === "dismissed") return sharesLines && (old.excerpt.length === 0 || now.excerpt.length === 0);
  return Math.abs(old.line - now.line) <= NEARBY_LINES;
}

/** Whether a report's range holds a line that was not shown with the earlier finding. */
function coversOtherCode(old: Finding, { excerpt, side, startLine, line }: PlacedFinding): boolean {
  const shown = new Set(["", ...old.excerpt.map(codeOf)]);
  return excerpt.some((each) => {
    const number = lineOn(side, each) ?? 0;
    return number >= (startLine ?? line) && number <= line && !shown.has(codeOf(each));
  });
}

const termsCache = new WeakMap<Candidate, FindingTerms>();

/** Whether two agents have reported the same problem. */
export function isDuplicate(a: Candidate, b: Candidate): boolean {
  const cachedTerms = (candidate: Candidate) => {
    const terms = termsCache.get(candidate) ?? termsOf(candidate);
    termsCache.set(candidate, terms);
    return terms;
  };
  return a.path === b.path && Math.abs(a.line - b.line) <= 2 && describeSameProblem(cachedTerms(a), cachedTerms(b));
}

/** The findings of several agents, with each problem once. Two findings from one agent are never duplicates. */
export function withoutDuplicates(lists: Candidate[][]): Candidate[] {
  const all = lists.flatMap((list, agent) =>
    list.map((finding) => ({ finding: { ...finding }, agent, isDropped: false })),
  );
  const neighboursOf = neighbourFinder(all, ({ finding }) => finding);
  for (const each of all) {
    const first = neighboursOf(each.finding).find(
      (other) => other.agent < each.agent && !other.isDropped && isDuplicate(other.finding, each.finding),
    );
    each.isDropped = first !== undefined;
    if (first && each.finding.severity === "blocking") first.finding.severity = "blocking";
  }
  return all.filter(({ isDropped }) => !isDropped).map(({ finding }) => finding);
}

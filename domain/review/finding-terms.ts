import type { DiffLine } from "../diff/lines.ts";

/** What a finding says, as sets of word stems. */
export interface FindingTerms {
  writtenTitle: string;
  /** The title's words. If it has only stop words, such as "Security issue", those of the body. */
  title: Set<string>;
  /** Of the title and the body. */
  text: Set<string>;
  /** The words that are identifiers. They tell where a problem is, not what it is. */
  names: Set<string>;
  /** The names that it is about: those in the title, and functions that the body writes as `list()`. */
  subjects: string[];
}

const MAX_COMPARED_CHARACTERS = 2000;
const WORD = /[\p{L}\p{N}_]+/gu;
const WRITTEN_AS_CODE = /`[^`]*`|\b\w+(?=\()|\b\w*(?:\w_\w|[a-z][A-Z])\w*/g;

/** Words that are too common in findings to tell two apart. */
const STOP_WORDS = new Set(
  `a an and are as at be but by can could do does for from has have here in instead into is it its may no not of on or
  rather should still than that the this to via was when will with
  bad bug call check code error fail fault function incorrect issue logic method missing operator possible potential problem
  result risk security use value vulnerability wrong`
    .split(/\s+/)
    .map(stem),
);

function stem(word: string): string {
  return word.length > 3 ? word.replace(/(ing|ion|ed|es|s|e)$/, "") : word;
}

function wordsOf(text: string): Set<string> {
  const words = text.toLowerCase().match(WORD) ?? [];
  return new Set(words.map(stem).filter((word) => !STOP_WORDS.has(word)));
}

export function termsOf(finding: { title: string; body: string; excerpt?: DiffLine[] }): FindingTerms {
  // Cleaned Markdown escapes the underscore in a name.
  const text = `${finding.title} ${finding.body}`.slice(0, MAX_COMPARED_CHARACTERS).replaceAll("\\", "");
  const title = finding.title.slice(0, MAX_COMPARED_CHARACTERS).replaceAll("\\", "");
  const code = [...(text.match(WRITTEN_AS_CODE) ?? []), ...(finding.excerpt ?? []).map((line) => line.text)];
  const words = wordsOf(text);
  const names = new Set([...wordsOf(code.join(" "))].filter((word) => words.has(word)));
  const titleWords = wordsOf(title);
  const functions = wordsOf((text.match(/\b\w+(?=\(\))/g) ?? []).join(" "));
  const subjects = [...names].filter((name) => titleWords.has(name) || functions.has(name));
  return { writtenTitle: title, title: titleWords.size > 0 ? titleWords : words, text: words, names, subjects };
}

/** Whether each finding is about code that the other never mentions, as "in list()" and "in find()" do. */
export function nameDifferentCode(a: FindingTerms, b: FindingTerms): boolean {
  const hasOwnName = (one: FindingTerms, other: FindingTerms) => one.subjects.some((name) => !other.text.has(name));
  return hasOwnName(a, b) && hasOwnName(b, a);
}

/** Whether a title says only that code which the earlier title names is wrong, as "Wrong result in add" does. */
export function isVagueRestatement(earlier: FindingTerms, { title }: FindingTerms): boolean {
  return title.size > 0 && [...title].every((word) => earlier.names.has(word) && earlier.title.has(word));
}

/** Whether the titles agree, or most of what each says, names aside, is said by the other finding too. */
export function describeSameProblem(a: FindingTerms, b: FindingTerms): boolean {
  const isProse = (word: string) => !a.names.has(word) && !b.names.has(word);
  const shareSaidBy = (one: FindingTerms, other: FindingTerms) => {
    const words = [...one.title].filter(isProse);
    return words.filter((word) => other.text.has(word)).length / Math.max(1, words.length);
  };
  const isSameTitle = a.writtenTitle === b.writtenTitle && [...a.title].join() === [...b.title].join();
  return !nameDifferentCode(a, b) && (isSameTitle || shareSaidBy(a, b) + shareSaidBy(b, a) > 1);
}

/** What the analyzers read on standard input. A passage is known by its index. */
export interface AnalyzerOrder {
  passages: {
    path: string;
    text: string;
    /** The lines of the file in the clone on which oxlint may report. */
    lint: number[];
  }[];
}

export interface SecretHit {
  passage: number;
  rule: string;
  start: number;
  end: number;
}

export interface LintHit {
  passage: number;
  rule: string;
  line: number;
  message: string;
}

/** What they print. It holds no secret's text, since it may reach a transcript. */
export interface AnalyzerReport {
  secrets: SecretHit[];
  /** Null when oxlint could not run. */
  lints: LintHit[] | null;
}

export const MAX_FINDINGS_PER_ANALYZER = 20;

/** The part of a name that tells oxlint how to parse the file, if it can. */
export function scriptExtension(path: string): string | undefined {
  return /(\.d)?\.[cm]?ts$|\.[cm]?js$|\.[jt]sx$/i.exec(path)?.[0].toLowerCase();
}

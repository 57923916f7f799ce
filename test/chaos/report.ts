const MAX_SHOWN = 10;

function table(heading: string, rows: [string, string | number][]): string {
  const width = Math.max(...rows.map(([name]) => name.length));
  return [heading, ...rows.map(([name, value]) => `  ${name.padEnd(width)}  ${value}`)].join("\n");
}

/** `verdicts` holds each invariant's violations. */
export function report(faults: string[], work: Record<string, number>, verdicts: [string, string[]][]): string {
  const failed = verdicts.filter(([, violations]) => violations.length > 0);
  const counts = [...new Set(faults)].sort().map((name) => [name, faults.filter((each) => each === name).length]);
  const outcomes = verdicts.map(([name, { length }]) => [name, length === 0 ? "held" : `BROKEN (${length})`]);
  return [
    table("Faults injected", counts),
    table("Work done", Object.entries(work)),
    table("Invariants", outcomes),
    ...failed.map(([name, violations]) => [`${name}:`, ...violations.slice(0, MAX_SHOWN)].join("\n  ")),
    `${verdicts.length - failed.length} passed, ${failed.length} failed\n`,
  ].join("\n\n");
}

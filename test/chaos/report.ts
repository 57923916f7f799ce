import { availableParallelism, cpus } from "node:os";
import type { Verdict } from "./invariants.ts";
import type { Plan } from "./plan.ts";
import type { Work } from "./work.ts";

const MAX_SHOWN = 10;

/** As Markdown, so that it can be pasted. */
function table(rows: unknown[][]): string {
  const widths = rows[0].map((_, column) => Math.max(3, ...rows.map((row) => String(row[column]).length)));
  const line = (row: unknown[]) => `| ${row.map((cell, column) => String(cell).padEnd(widths[column])).join(" | ")} |`;
  return [rows[0], widths.map((width) => "-".repeat(width)), ...rows.slice(1)].map(line).join("\n");
}

/** One table of what has a forge, with a column for each, and one of the rest. */
function tables<T extends Work | Verdict>(heading: string, { forges }: Plan, items: T[], cell: (item: T) => unknown) {
  const names = [...new Set(items.filter(({ forge }) => forge).map(({ name }) => name))];
  const cellAt = (name: string, forge: string) => cell(items.find((it) => it.name === name && it.forge === forge));
  return [
    [[heading, ...forges], ...names.map((name) => [name, ...forges.map((forge) => cellAt(name, forge))])],
    [[heading, "In all"], ...items.filter(({ forge }) => !forge).map((item) => [item.name, cell(item)])],
  ]
    .filter((rows) => rows.length > 1)
    .map(table);
}

export const titleOf = ({ name, forge }: Work | Verdict) => (forge ? `${name}, on ${forge}` : name);

export function report(plan: Plan, faults: string[], work: Work[], verdicts: Verdict[]): string {
  const failed = verdicts.filter(({ violations }) => violations.length > 0);
  const struck = [...new Set(faults)]
    .sort()
    .map((name) => ({ name, count: faults.filter((it) => it === name).length }));
  const [checked, broken] = [verdicts, failed].map((some) => new Set(some.map(({ name }) => name)).size);
  return [
    table([
      ["Crash test", `--seed ${plan.seed} --pulls ${plan.pulls} --rounds ${plan.rounds}`],
      ["Forges", plan.forges.join(", ")],
      ["Jails", plan.jails.join(", ")],
      ["Machine", `${availableParallelism()} cores, ${cpus()[0].model}, Node ${process.versions.node}`],
      ["Time", `${process.uptime().toFixed(0)} s`],
    ]),
    ...tables("Faults injected", plan, struck, ({ count }) => count),
    ...tables("Work done", plan, work, ({ count }) => count),
    ...tables("Invariants", plan, verdicts, ({ violations: { length } }) => (length ? `BROKEN (${length})` : "held")),
    ...failed.map((verdict) => [`${titleOf(verdict)}:`, ...verdict.violations.slice(0, MAX_SHOWN)].join("\n  ")),
    `${checked - broken} passed, ${broken} failed\n`,
  ].join("\n\n");
}

import { groupBy } from "../collections.ts";
import type { CheckJudgement } from "../config/pre-merge.ts";
import { isObject } from "../json.ts";
import { shorten } from "../markdown/characters.ts";
import { readBoolean, readText } from "./candidate.ts";
import { readDiagram } from "./diagram.ts";
import type { Walkthrough } from "./types.ts";

const MAX_AREAS = 30;
const MAX_FILES = 20;

const short = (value: unknown, max: number) => shorten(readText(value).replace(/\s+/g, " ").trim(), max);
const records = (value: unknown) => (Array.isArray(value) ? value.filter(isObject).slice(0, MAX_AREAS) : []);

/** These parts of an answer are optional, so whatever is malformed in them is left out. */
export function readWalkthrough(answer: Record<string, unknown>): Walkthrough {
  const areas = records(answer.areas).map((area) => ({
    name: short(area.name, 80),
    files: Array.isArray(area.files) ? area.files.slice(0, MAX_FILES).map((path) => short(path, 300)) : [],
    change: short(area.change, 400),
  }));
  const effort = typeof answer.effort === "object" ? 0 : Number(answer.effort);
  return {
    areas: areas.filter(({ name, change }) => name !== "" && change !== ""),
    diagram: readDiagram(shorten(readText(answer.diagram), 10_000)),
    effort: [1, 2, 3, 4, 5].includes(effort) ? effort : null,
  };
}

export function readJudgements(answer: Record<string, unknown>): CheckJudgement[] {
  return records(answer.checks).flatMap((check) => {
    const passed = readBoolean(check.passed);
    return passed === null ? [] : [{ name: short(check.name, 80), passed, reason: short(check.reason, 500) }];
  });
}

/** Merges several agents' walkthroughs. The first description of each area and the first diagram are kept. */
export function mergeWalkthroughs(parts: Walkthrough[]): Walkthrough {
  const areas = parts.flatMap((part) => part.areas);
  const sameAreas = groupBy(areas, ({ name, files }) => JSON.stringify([name, files[0]]));
  const efforts = parts.flatMap(({ effort }) => effort ?? []);
  return {
    areas: [...sameAreas.values()].flatMap(([first]) => first ?? []).slice(0, MAX_AREAS),
    diagram: parts.find(({ diagram }) => diagram)?.diagram ?? null,
    effort: efforts.length > 0 ? Math.max(...efforts) : null,
  };
}

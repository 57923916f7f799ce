import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import {
  EMPTY_MEMORY,
  secretsIn,
  withCloneIds,
  withDismissal,
  withoutDismissal,
  withReview,
} from "../../../cli/hook/memory.ts";
import { readMemory, writeMemory } from "../../../cli/hook/memory-file.ts";
import { joinWithPrevious, recall } from "../../../cli/hook/recall.ts";

const push = (files: Record<string, string>, rest = {}) => ({
  ref: "refs/heads/feature",
  start: "s",
  head: "h",
  reviewer: "r",
  files: Object.entries(files),
  ...rest,
});

function review(files: Record<string, string>, findings = [], { basis = "rules", ...rest } = {}) {
  const coverage = Object.entries(files).map(([path, fingerprint]) => ({ path, fingerprint, state: "read" }));
  const memory = { sha: "h", findings, complete: { basis, mergeBase: "s", result: { coverage } } };
  return { at: 0, isPassed: findings.length === 0, memory, ...push(files, rest) };
}

const memoryOf = (...reviews) => reviews.reduce(withReview, EMPTY_MEMORY);
const open = (id: string, path: string) => ({ id, path, state: "open" });
const blocked = memoryOf(review({ a: "1", b: "1" }, [open("F7", "a"), open("F8", "caller")]));

async function handed(memory, pushed, isLineThere = false, copies = { before: 0, after: Number(isLineThere) }) {
  const recalled = await recall(memory, pushed, async () => copies);
  return recalled.memory?.findings.map(({ state }, index) => `${recalled.ids[index]} ${state}`) ?? "a first review";
}

test.each([
  ["the same push", push({ a: "1", b: "1" }), false, ["F7 open", "F8 open"]],
  ["the same files on a new branch", push({ a: "1", b: "1" }, { ref: "other" }), false, ["F7 open", "F8 open"]],
  ["an amendment that keeps the line", push({ a: "2", b: "1" }), true, ["F7 open", "F8 open"]],
  ["an amendment that replaces the line", push({ a: "2", b: "1" }), false, ["F8 open"]],
  ["an amendment of every file that keeps the line", push({ a: "2", b: "2" }), true, ["F7 open"]],
  ["dropping the commit", push({ c: "1" }), true, []],
  ["a push with --no-verify", push({ a: "2" }, { start: "h" }), true, "a first review"],
  ["a change of flags", push({ a: "1", b: "1" }, { reviewer: "other" }), true, "a first review"],
])("what a blocked push hands on, after %s", async (_, pushed, isLineThere, expected) => {
  expect(await handed(blocked, pushed, isLineThere)).toEqual(expected);
});

test("a dismissal follows its file to later pushes, and can be taken back", async () => {
  const { memory } = withDismissal(blocked, "F7", "");
  const same = push({ a: "1", b: "1" });
  expect(await handed(memory, same)).toEqual(["F7 dismissed", "F8 open"]);
  expect(await handed(memory, push({ a: "2" }, { start: "h" }))).toEqual(["F7 dismissed"]);
  expect(await handed(withoutDismissal(memory, "F7").memory, same)).toEqual(["F7 open", "F8 open"]);
  const passed = withReview(memory, review({ a: "1", b: "1" }, [{ ...open("F7", "a"), state: "dismissed" }]));
  expect(await handed(withoutDismissal(passed, "F7").memory, same)).toBe("a first review");
  expect(() => withDismissal(blocked, "F1", "")).toThrow("no finding F1");
});

test("a dismissal does not cover a new copy of a line that the remote has", async () => {
  const { memory } = withDismissal(blocked, "F7", "");
  const later = push({ a: "2" }, { start: "h" });
  expect(await handed(memory, later, true, { before: 1, after: 1 })).toEqual(["F7 dismissed"]);
  expect(await handed(memory, later, true, { before: 1, after: 2 })).toBe("a first review");
});

test("a blocked file keeps its finding in a push that is closer to another review", async () => {
  const memory = withReview(blocked, review({ c: "1", d: "1" }));
  expect(await handed(memory, push({ a: "1", c: "1", d: "1" }))).toEqual(["F7 open"]);
  const mended = withReview(memory, review({ a: "1", e: "1" }));
  expect(await handed(mended, push({ a: "1", c: "1", d: "1" }))).toEqual([]);
});

test("a secret counts while its commit is pushed, until it is dismissed under any id", () => {
  const secret = (id: string) => ({ ...open(id, "a"), mark: "m" });
  const memory = memoryOf(
    review({ a: "1" }, [open("F1", "a"), secret("F2")]),
    review({ a: "2" }, [secret("F3")], { head: "i" }),
  );
  expect(secretsIn(memory, ["h", "j"])).toEqual([{ commit: "h", finding: secret("F2") }]);
  expect(secretsIn(memory, ["j"])).toEqual([]);
  expect(secretsIn(withDismissal(memory, "F3", "").memory, ["h", "i"])).toEqual([]);
});

test("a finding keeps its id, and no id is given twice", () => {
  const reported = [{ id: "F1", state: "fixed" }, open("F2", "a"), open("F3", "a")];
  const { memory, findings } = withCloneIds({ ...EMPTY_MEMORY, lastNumber: 8 }, reported, ["F7", "F8"]);
  expect([findings.map(({ id }) => id), memory.lastNumber]).toEqual([["F8", "F9"], 9]);
});

test("two pushes are joined only if both passed, in a row, under the same rules", async () => {
  const next = review({ a: "2" }, [], { start: "h", head: "i" });
  const joined = (first) => joinWithPrevious(memoryOf(first), next, async () => push({ a: "3", b: "1", c: "1" }).files);
  expect((await joined(review({ a: "1", b: "1" }))).memory.complete.result.coverage).toEqual([
    { path: "a", fingerprint: "3", state: "read" },
    { path: "b", fingerprint: "1", state: "read" },
  ]);
  for (const other of [{ isPassed: false }, { head: "g" }, { basis: "other" }, { reviewer: "other" }])
    expect(await joined(review({ a: "1" }, [], other))).toBeNull();
});

test("old reviews are forgotten", () => {
  const many = memoryOf(...Array.from({ length: 60 }, (_, index) => review({ a: `${index}` })));
  expect(many.reviews).toHaveLength(50);
  expect(withReview(many, review({}, [], { at: 31 * 86_400_000 })).reviews).toHaveLength(1);
});

test("a memory file that is edited, cut short or another clone's counts as empty", () => {
  const root = mkdtempSync(join(tmpdir(), "assay-memory-"));
  const [own, other] = ["own", "other"].map((name) => ({ commonFolder: join(root, name) }));
  const fileOf = ({ commonFolder }) => join(commonFolder, "assay-hook/memory");
  try {
    mkdirSync(join(other.commonFolder, "assay-hook"), { recursive: true });
    writeMemory(own, blocked);
    expect(readMemory(own)).toEqual(blocked);
    const text = readFileSync(fileOf(own), "utf8");
    for (const [clone, bad] of [
      [other, text],
      [own, text.replace('"open"', '"fixed"')],
      [own, text.slice(0, -1)],
      [own, ""],
    ]) {
      writeFileSync(fileOf(clone), bad);
      expect(readMemory(clone)).toBe(EMPTY_MEMORY);
    }
  } finally {
    rmSync(root, { recursive: true });
  }
});

import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { numberedLines } from "../../domain/diff/lines.ts";
import { parseHunks, parsePatch } from "../../domain/diff/parse-patch.ts";
import { readDiffWindow } from "../../domain/diff/window.ts";
import { FINDINGS_PAGE, findingPages } from "../../domain/findings/pages.ts";
import { isPartial, PREVIEW, previewPatch } from "../../domain/fix/patch-preview.ts";
import { binarySizesIn, MAX_FIX_BYTES, oversizeMessage, sizesAsPatch } from "../../domain/fix/patch-size.ts";

const SEEDED = { seed: 11, numRuns: 100 };

const line = fc
  .tuple(fc.constantFrom("+", "-", " "), fc.constantFrom("", "a", "++ b", "@@ -1 +1 @@", "diff --git a/x b/x", "é\r"))
  .map((parts) => parts.join(""));
const hunks = fc.array(fc.array(line, { minLength: 1 }), { minLength: 1, maxLength: 4 });

function section(name: string, bodies: string[][]) {
  const text = bodies.map((lines, index) => `@@ -${index * 50 + 1},9 +${index * 60 + 1},9 @@\n${lines.join("\n")}\n`);
  return `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n${text.join("")}`;
}

async function* inPieces(text: string, size: number) {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

const countsOf = (lines: string[]) => ({
  added: lines.filter((text) => text[0] === "+").length,
  removed: lines.filter((text) => text[0] === "-").length,
});

test("a window holds the same lines, under the same numbers, as the whole diff", () =>
  fc.assert(
    fc.asyncProperty(hunks, fc.nat(20), fc.integer({ min: 1, max: 20 }), async (bodies, start, lines) => {
      const patch = section("a", bodies);
      const all = parseHunks(patch).hunks.flatMap(numberedLines);
      const window = await readDiffWindow(patch, { start, lines, characters: 1000 });
      expect(window.hunks.flatMap(numberedLines)).toEqual(all.slice(start, start + lines));
      expect(window).toMatchObject({ ...countsOf(bodies.flat()), left: all.slice(start + lines).length });
    }),
    SEEDED,
  ));

test("a window of long lines ends early", async () => {
  const patch = section("a", [Array(100).fill(`+${"x".repeat(50_000)}`)]);
  const { hunks, left } = await readDiffWindow(patch, { start: 0, lines: 100, characters: 10_000 });
  expect([hunks[0].lines.length, left]).toEqual([5, 95]);
});

test("a small patch is previewed whole, however it is cut into pieces", () =>
  fc.assert(
    fc.asyncProperty(fc.array(hunks, { minLength: 1, maxLength: 3 }), fc.nat(60), async (files, size) => {
      const patch = files.map((bodies, index) => section(`f${index}`, bodies)).join("");
      const preview = await previewPatch(inPieces(patch, size + 1));
      const expected = parsePatch(patch).map((file, index) => ({ ...file, ...countsOf(files[index].flat()) }));
      expect(preview).toMatchObject({ files: expected, bytes: Buffer.byteLength(patch) });
      expect(isPartial(preview)).toBe(false);
    }),
    SEEDED,
  ));

test.each([
  ["many lines", Array(PREVIEW.lines).fill("+a")],
  ["one long line", [`+${"a".repeat(PREVIEW.bytes)}`]],
])("a file of %s is marked as cut, and the next file is still shown", async (_, lines) => {
  const preview = await previewPatch(inPieces(section("big", [lines]) + section("small", [["+b"]]), 65_536));
  expect(isPartial(preview)).toBe(true);
  expect(preview.files).toMatchObject([{ added: lines.length }, { hiddenBytes: 0, hunks: [{ lines: ["+b"] }] }]);
});

test("files past the limit are counted", async () => {
  const patch = Array.from({ length: PREVIEW.files + 7 }, (_, index) => section(`f${index}`, [["+a"]])).join("");
  expect((await previewPatch(inPieces(patch, 1000))).hiddenFiles).toBe(7);
});

test("declared sizes come back under any name", () =>
  fc.assert(
    fc.property(fc.array(fc.record({ path: fc.string({ unit: "binary" }), bytes: fc.nat() })), (files) => {
      expect(binarySizesIn(sizesAsPatch(files))).toEqual(files);
    }),
    { ...SEEDED, examples: [[[{ path: 'a"\\\nGIT binary patch\nb', bytes: 1 }]]] },
  ));

test("the cap is on all files together, and a deletion makes no room", () => {
  const half = { path: "half", bytes: MAX_FIX_BYTES / 2 };
  expect(oversizeMessage([half, half])).toBeNull();
  expect(oversizeMessage([half, half, { path: "one", bytes: 1 }, { path: "gone", bytes: -9 }])).toContain(
    '"half" (8 MiB)',
  );
});

test("findings that take several pages are all there, the blocking ones first", () => {
  const finding = (severity: string, body = "") => ({ state: "open", severity, title: "", body, excerpt: [] });
  const many = [...Array(FINDINGS_PAGE.count).fill(finding("not_blocking")), finding("blocking")];
  expect(findingPages(many).map((page) => [page.length, page[0].severity])).toEqual([
    [FINDINGS_PAGE.count, "blocking"],
    [1, "not_blocking"],
  ]);
  expect(findingPages(Array(3).fill(finding("blocking", "a".repeat(FINDINGS_PAGE.characters))))).toHaveLength(3);
});

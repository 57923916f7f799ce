import { isUtf8 } from "node:buffer";
import { Readable } from "node:stream";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { encodeAs } from "../../../domain/diff/text.ts";
import { previewPatch } from "../../../domain/fix/patch-preview.ts";
import { decodeHunks, patchText } from "../../../domain/fix/patch-text.ts";

const LINES = {
  "utf-8": "+// Größe in €",
  cp1252: "+// Le café est prêt",
  shift_jis: "+// これは日本語のコメントです。合計金額を表示します。",
};
const sectionOf = (name: string, line: string) =>
  `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n@@ -0,0 +1 @@\n${line}\n`;
const sections = Object.entries(LINES).map(([encoding, line]) => [sectionOf(encoding, line), encoding]);
const patch = Buffer.concat(sections.map(([text, encoding]) => encodeAs(text, encoding)));

test("each file of a patch is read by itself, and the page says how", async () => {
  const shown = { ...LINES, cp1252: "+// Le caf\\xE9 est pr\\xEAt" };
  expect(patchText(patch)).toBe(
    Object.entries(shown)
      .map(([name, line]) => sectionOf(name, line))
      .join(""),
  );
  const { files } = await previewPatch(Readable.from([patch]));
  expect(files.map(({ hunks }) => hunks[0].lines[0])).toEqual(Object.values(shown));
  expect(files.map(({ notes }) => notes)).toEqual([
    [],
    [expect.stringMatching(/spelt out/)],
    [expect.stringMatching(/^not UTF-8.*shift_jis/)],
  ]);
});

test("one stray byte does not garble the lines that are UTF-8", () => {
  const hunks = Buffer.concat([Buffer.from("+Größe\n"), Buffer.from("+caf\xe9\n", "latin1")]);
  expect(decodeHunks(hunks).text).toBe("+Größe\n+caf\\xE9\n");
});

test("no byte of a line is lost in showing it", () =>
  fc.assert(
    fc.property(fc.uint8Array({ min: 0x61, minLength: 1, maxLength: 30 }), (given) => {
      const bytes = Buffer.from(given);
      fc.pre(!isUtf8(bytes));
      const { text, notes } = decodeHunks(bytes);
      const encoding = /shown as (\S+),/.exec(notes[0])?.[1];
      const unescaped = text.replace(/\\x(..)/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
      expect(encoding ? encodeAs(text, encoding) : Buffer.from(unescaped, "latin1")).toEqual(bytes);
    }),
    { seed: 1, numRuns: 50 },
  ));

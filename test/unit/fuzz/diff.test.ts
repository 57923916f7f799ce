import { isUtf8 } from "node:buffer";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { classifyContent } from "../../../domain/diff/binary.ts";
import { linesWithoutOutputs } from "../../../domain/diff/notebook.ts";
import { parseHunks, parsePatch } from "../../../domain/diff/parse-patch.ts";
import { fileFinder, headerPath } from "../../../domain/diff/paths.ts";
import { decodeText } from "../../../domain/diff/text.ts";
import { Anchors, lineOn } from "../../../domain/findings/anchor.ts";
import { pathsAbove } from "../../../domain/review/rules.ts";
import { sharedNames } from "../../../domain/review/shared-names.ts";
import { always, alwaysAsync, oneOf, textOf } from "./always.ts";

const code = textOf(["x", " ", "-", "+", "\\", "@@ -1 +1 @@", "diff --git a/b b/b", "new mode 1", "\u2028"], 4);
const hunkLines = fc.array(
  fc.tuple(oneOf(" ", "+", "-"), code).map((parts) => parts.join("")),
  { minLength: 1 },
);
const hunks = fc.array(hunkLines, { minLength: 1, maxLength: 3 }).map((each) =>
  each.map((lines, index) => {
    const without = (sign: string) => lines.filter((line) => !line.startsWith(sign)).length;
    return {
      oldStart: 1 + index * 50,
      oldCount: without("+"),
      newStart: 3 + index * 50,
      newCount: without("-"),
      lines,
    };
  }),
);
const path = textOf([...'ab /"\\\n\té語😀', " b/"], 8, 1);

/** As git writes a name that it must quote. */
const quoted = (name: string) =>
  `"${[...Buffer.from(name)].map((byte) => (/[a-z /]/.test(String.fromCharCode(byte)) ? String.fromCharCode(byte) : `\\${byte.toString(8).padStart(3, "0")}`)).join("")}"`;

const sectionOf = (file) =>
  [
    `diff --git ${quoted(`a/${file.path}`)} ${quoted(`b/${file.path}`)}\n--- a\n+++ b`,
    ...file.hunks.flatMap((hunk) => [
      `@@ -${hunk.oldStart},${hunk.oldCount} +${hunk.newStart},${hunk.newCount} @@`,
      ...hunk.lines,
    ]),
    "",
  ].join("\n");

test("a patch gives back its files and lines, even those that look like headers", () => {
  always(fc.array(fc.record({ path, hunks }), { minLength: 1, maxLength: 3 }), (files) => {
    expect(parsePatch(files.map(sectionOf).join(""))).toMatchObject(files.map((file) => ({ ...file, notes: [] })));
  });
});

test("a damaged patch gives only lines that it holds", () => {
  always(textOf(["\n", "\n", "\r", "@@ -1,2 +3 @@", "diff --git ", '"a/', "\\", "\\777", "+", "-", "x"]), (text) => {
    const lines = [...parsePatch(text), parseHunks(text)].flatMap((file) => file.hunks).flatMap((hunk) => hunk.lines);
    for (const line of lines) expect(text).toContain(line);
  });
});

test("a quoted name is read back, from a header and from a model", () => {
  always(path, (name) => {
    expect(headerPath(`diff --git ${quoted(`a/${name}`)} ${quoted(`b/${name}`)}`)).toBe(name);
    expect(fileFinder([{ path: name, oldPath: null }])(quoted(`b/${name}`))?.path).toBe(name);
  });
});

test("an anchor is a line of the diff, and a range stays in one hunk", () => {
  const line = fc.tuple(fc.nat(14), oneOf(0, 50)).map(([offset, start]) => start + offset);
  const claim = fc.record({ line, startLine: fc.option(line), side: oneOf(null, "LEFT", "RIGHT") });
  always(hunks, claim, (given, candidate) => {
    const anchor = new Anchors({ path: "a.js", status: "modified", hunks: given }).find(candidate);
    fc.pre(anchor !== null);
    expect(anchor.excerpt.map((each) => lineOn(anchor.side, each))).toContain(anchor.line);
    expect(anchor.line - (anchor.startLine ?? anchor.line)).toBeGreaterThanOrEqual(0);
    expect(anchor.line - (anchor.startLine ?? anchor.line)).toBeLessThan(20);
  });
});

test("a notebook keeps its line numbers and its code, and loses its outputs", () => {
  const text = textOf([...'"\\{}[],:\n', '"outputs": [', "x"], 8);
  always(fc.array(fc.tuple(text, text), { maxLength: 3 }), oneOf(0, 1), (pairs, indent) => {
    const cells = pairs.map(([source, output]) => ({ outputs: [{ text: `OUT${output}` }], source: [`IN${source}`] }));
    const notebook = JSON.stringify({ cells }, null, indent);
    const lines = linesWithoutOutputs(notebook);
    expect(lines).toHaveLength(notebook.split("\n").length);
    expect(lines.join("\n")).not.toContain("OUT");
    for (const { source } of cells) expect(lines.join("\n")).toContain(JSON.stringify(source[0]));
  });
});

test("any bytes are text that can be stored, or data, and source is never passed over as data", () => {
  const bytes = textOf(["\0", "\xff\xfe", "\xc3\xa9", "\x82\xa0", "\x01", "a\0", "run(x);\n"]).map((raw) =>
    Buffer.from(raw, "latin1"),
  );
  always(bytes, (file) => {
    const decoded = decodeText(file);
    expect(decoded?.text ?? "").not.toContain("\0");
    if (isUtf8(file) && !file.includes(0)) expect(decoded.text).toBe(file.toString());
    expect(classifyContent("a.js", file)).not.toBe("binary");
  });
});

const changed = (...lines: string[]) => [{ path: "x.js", hunks: [{ lines }] }];

test("a function that one change defines and another calls is shared, whatever lines stand beside it", async () => {
  await alwaysAsync(textOf([..."a.( ){=:*", "static ", "def "], 60), async (line) => {
    const [defining, calling] = [changed(`+${line}`, "+function total() {"), changed("+total();", `-${line}`)];
    expect(await sharedNames(defining, calling)).toContain("total");
    expect(await sharedNames(calling, defining)).toEqual(await sharedNames(defining, calling));
  });
});

test("a long chain of members is read without backtracking", async () => {
  expect(
    await sharedNames(changed(`+${"a.".repeat(90)}b()`, ` ${"a.".repeat(90)}total = 1`), changed("+total")),
  ).toEqual(["total"]);
});

test("a path that is too deep or too long is refused by name", () => {
  expect(pathsAbove([`${"a/".repeat(100)}b`], ["REVIEW.md"])).toHaveLength(101);
  for (const long of [`${"a/".repeat(101)}b`, "a".repeat(4097)])
    expect(() => pathsAbove(["b", long], ["REVIEW.md"])).toThrow(/^The path "a.*4096 characters or 100 folders/);
});

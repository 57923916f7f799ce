import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "@jest/globals";
import iconv from "iconv-lite";
import { wireBytes } from "../../../reviewer/agent/tools/clip.ts";
import { editFile, writeFile } from "../../../reviewer/agent/tools/edit.ts";
import { history } from "../../../reviewer/agent/tools/history.ts";
import { readFile } from "../../../reviewer/agent/tools/read-file.ts";
import { run } from "../../../reviewer/agent/tools/run.ts";
import { listFiles, search } from "../../../reviewer/agent/tools/search.ts";
import { makeClone } from "./harness.ts";

const root = mkdtempSync(join(tmpdir(), "assay-agent-tools-"));
makeClone(root);
afterAll(() => rmSync(root, { recursive: true }));

const ROOM = 2000;
const use = (tool, input) => tool.call(input, { root, bytes: ROOM, seconds: 60 });
const put = (path, content) => writeFileSync(join(root, path), content);
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

describe("read_file", () => {
  test("reads a revision, and forgives nulls and numbers in strings", async () => {
    const input = { path: "./src/math.js", revision: "base", start_line: "2", end_line: null };
    expect(await use(readFile, input)).toBe("2\t  return a + b;\n3\t}");
  });

  test.each([
    ["UTF-16", utf16("é\r\nb\r\n"), "1\té\n2\tb"],
    ["a NUL", "echo \0 hi\n", "1\techo ␀ hi"],
    ["nothing", "", "odd is empty."],
    ["data", Buffer.from([0, 1, 2, 3, 0, 0, 4, 5]), "odd is a binary file of 8 bytes."],
  ])("reads a file of %s", async (_, content, expected) => {
    put("odd", content);
    expect(await use(readFile, { path: "odd" })).toBe(expected);
  });

  test("leaves out a notebook's outputs, and keeps the numbers of its lines", async () => {
    put("a.ipynb", '{"cells": [{\n"outputs": [\n"iVBOR"\n],\n"source": "plot()"\n}]}\n');
    expect(await use(readFile, { path: "a.ipynb" })).toBe('1\t{"cells": [{\n5\t"source": "plot()"\n6\t}]}');
  });

  test("says where to go on", async () => {
    const [, last, next] = /\n(\d+)\t.*\n.*start_line (\d+)\.\]$/.exec(await use(readFile, { path: "big.txt" }));
    expect(Number(next)).toBe(Number(last) + 1);
  });

  test("names what it cannot read, and does not wait on a pipe", async () => {
    execFileSync("mkfifo", [join(root, "pipe")]);
    await expect(use(readFile, { path: "pipe" })).rejects.toThrow("not a regular file");
    await expect(use(readFile, { path: "gone" })).rejects.toThrow("There is no file gone");
    await expect(use(readFile, { path: "src/math.js", start_line: 9 })).rejects.toThrow("has only 3 lines");
  });
});

test("search sees past a NUL, and lists show real names", async () => {
  put('Á "v2".sh', "\0\nFind(me)\n");
  expect(await use(search, { pattern: "find(ME)", literal: true, ignore_case: true })).toContain(":2:Find(me)");
  expect(await use(listFiles, { path: "*.sh" })).toBe('Á "v2".sh');
  await expect(use(search, { pattern: "(" })).rejects.toThrow("(");
});

test("history blames lines and shows commits", async () => {
  const blame = await use(history, { action: "blame", path: "src/math.js", start_line: 2, end_line: 2 });
  expect(blame).toMatch(/^\w+ \(Test [\d-]+ 2\) +return a - b;$/);
  expect(await use(history, { action: "show" })).toContain("-  return a + b;\n+  return a - b;");
});

test("no argument becomes an option of git", async () => {
  const option = "--output=written";
  for (const tool of [readFile, search, history]) {
    const input = { action: "show", pattern: "a", path: "big.txt", revision: option };
    await expect(use(tool, input)).rejects.toThrow("There is no commit");
  }
  expect(await use(history, { action: "log", path: option })).toBe("Nothing found.");
  expect(await use(search, { pattern: option })).toBe("No matches.");
  expect(await use(listFiles, { path: option })).toBe("No files.");
  expect(existsSync(join(root, "written"))).toBe(false);
});

test.each([
  ["many lines", readFile, { path: "big.txt" }],
  ["many matches", search, { pattern: "line" }],
  ["a large commit", history, { action: "show", revision: "base" }],
  ["control characters", run, { command: "head -c 3000000 /dev/zero" }],
  ["a line of emoji", run, { command: "printf x; yes 😀 | head -n 5000 | tr -d '\\n'" }],
])("%s are cut to the room given", async (_, tool, input) => {
  const output = await use(tool, input);
  expect(wireBytes(output)).toBeLessThanOrEqual(ROOM);
  expect(output).toMatch(/cut|For more/);
  expect(output.isWellFormed()).toBe(true);
});

describe("run", () => {
  test("keeps both ends of long output, errors included", async () => {
    const output = await use(run, { command: "seq 100000; echo failed >&2; exit 2" });
    expect(output).toMatch(/^1\n2\n.*Output cut here.*100000\nfailed\n\[Exit status 2\.\]$/s);
  });

  test("stops at its timeout, and does not wait for background processes", async () => {
    expect(await use(run, { command: "sleep 500 | cat", timeout_seconds: 1 })).toBe("[Stopped after 1 s.]");
    expect(await use(run, { command: "sleep 500 & echo on" })).toBe("on\n[Exit status 0.]");
  });
});

describe("editing", () => {
  const latin1 = (text) => Buffer.from(text, "latin1");
  test.each([
    ["CRLF", (text) => Buffer.from(text.replaceAll("\n", "\r\n"))],
    ["UTF-16", utf16],
    ["big-endian UTF-16", (text) => utf16(text).swap16()],
    ["Latin-1", latin1],
  ])("keeps a file in %s", async (_, encode) => {
    put("edited", encode("café\none\ntwo\n"));
    await use(editFile, { path: "edited", old_text: "one\ntwo", new_text: "$&\nthree" });
    expect(readFileSync(join(root, "edited"))).toEqual(encode("café\n$&\nthree\n"));
  });

  test("keeps Shift-JIS, where a letter can be the second half of a character", async () => {
    const source = (last) => iconv.encode(`// アカウントの権限を確認する\n${last}\n`, "shift_jis");
    put("edited", source("A"));
    await use(editFile, { path: "edited", old_text: "A", new_text: "管理者" });
    expect(readFileSync(join(root, "edited"))).toEqual(source("管理者"));
    await expect(use(editFile, { path: "edited", old_text: "管理者", new_text: "🙂" })).rejects.toThrow("shift_jis");
    await use(writeFile, { path: "edited", content: "// アカウントの権限を確認する\n表\n" });
    expect(readFileSync(join(root, "edited"))).toEqual(source("表"));
  });

  test("search shows each match in its own file's encoding", async () => {
    put("legacy-a", iconv.encode('needle = "Проверка прав"\n', "windows-1251"));
    put("legacy-b", 'needle = "権限"\n');
    expect(await use(search, { pattern: "needle", path: "legacy-*" })).toBe(
      'legacy-a:1:needle = "Проверка прав"\nlegacy-b:1:needle = "権限"',
    );
  });

  test("refuses text that is missing or ambiguous, and paths that no patch would hold", async () => {
    await expect(use(editFile, { path: "big.txt", old_text: "zebra", new_text: "" })).rejects.toThrow("is not in");
    await expect(use(editFile, { path: "big.txt", old_text: "line", new_text: "" })).rejects.toThrow("more than once");
    await expect(use(writeFile, { path: ".git/note", content: "" })).rejects.toThrow("outside the working tree");
  });
});

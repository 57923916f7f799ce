import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { formatReport } from "../../../cli/output/format.ts";
import { byHand } from "../../../domain/evidence/by-hand.ts";
import { renderComment } from "../../../domain/findings/render.ts";
import { NO_USAGE } from "../../../domain/spend/budget.ts";
import { withoutQuickActions } from "../../../infra/forges/gitlab/quick-actions.ts";
import { repositories } from "../../support/repository.ts";
import { proved } from "../findings/sample.ts";
import { parse } from "../markdown/inert.ts";

const repos = repositories();
afterAll(repos.remove);

const FILES = {
  "-n": "",
  "new folder/it's $(touch oops) `touch oops`!.txt": '\'"$HOME" $(touch oops) `touch oops` !! %s \\c \\0101 \\',
  "é\u00a0\u200b!x*": "\ttab \r\n\x1b[2J\x011\u202e😀\u2028\n\n\n",
  "~/fence.md": "```\n/merge\n)\nEOF\n</details>\n",
};
const COMMAND = "printf '%s\\n' \"it's\t!ran\" \\\n  '$HOME'\nexit 7";
const finding = proved({ files: FILES, command: COMMAND });
const scriptOf = (evidence) => byHand(proved(evidence).evidence).script;

function paste(script, folder, [shell, ...flags] = ["sh"]) {
  const env = { PATH: process.env.PATH, HOME: folder, HISTFILE: "/dev/null", LC_ALL: "C.UTF-8" };
  return spawnSync(shell, flags, { input: `${script}\n`, cwd: folder, env, encoding: "utf8", detached: true });
}

function fromComment() {
  const blocks = parse(withoutQuickActions(renderComment(finding, null))).children;
  return blocks.find(({ type, value }) => type === "code" && value.startsWith("(\n")).value;
}

function fromTerminal() {
  const check = { output: { title: "" } };
  const files = { reviewed: [], skipped: [] };
  const report = { check, files, summary: "", findings: [finding], run: { usage: NO_USAGE } };
  return /^ *\(\n.*^ *\)$/ms.exec(formatReport(report, "text", { color: true, width: 40 }))[0];
}

test.each([
  ["a comment", ["sh"], fromComment],
  ["a comment", ["bash", "--norc", "-i"], fromComment],
  ["a terminal", ["bash"], fromTerminal],
])("copied from %s into %j, the script writes each file exactly and runs the command", (_, shell, copy) => {
  const { folder } = repos.create();
  mkdirSync(join(folder, "deeper"));
  expect(paste(copy(), join(folder, "deeper"), shell)).toMatchObject({ status: 7, stdout: "it's\t!ran\n$HOME\n" });
  for (const [path, text] of Object.entries(FILES)) expect(readFileSync(join(folder, path), "utf8")).toBe(text);
  expect(existsSync(join(folder, "oops"))).toBe(false);
});

test("it can run again, but never over another file or through a link", () => {
  const { folder } = repos.create();
  const script = scriptOf({ files: { a: "proof\n" }, command: "echo ran" });
  expect([paste(script, folder).stdout, paste(script, folder).stdout]).toEqual(["ran\n", "ran\n"]);
  writeFileSync(join(folder, "a"), "mine\n");
  expect(paste(script, folder)).toMatchObject({ status: 2, stdout: "", stderr: "Not overwriting ./a\n" });
  expect(readFileSync(join(folder, "a"), "utf8")).toBe("mine\n");

  symlinkSync("elsewhere", join(folder, "b"));
  expect(paste(scriptOf({ files: { b: "proof\n" }, command: "echo ran" }), folder).stdout).toBe("");
  expect(existsSync(join(folder, "elsewhere"))).toBe(false);
});

test("a proof that is unfit to run has no script", () => {
  expect(byHand(proved({ isUnfitToRun: true }).evidence)).toBeNull();
});

import { expect, test } from "@jest/globals";
import { anthropic, home, repos } from "../e2e/review-support.ts";
import { answer } from "../support/provider.ts";
import { cloneWithRemote } from "../support/pushing.ts";

const finding = (path: string, title: string) => ({ path, line: 1, severity: "blocking", title, body: `${title}.` });

test("a push is stopped, mended, dismissed and rebased, and no file is paid for twice", async () => {
  const prompts: string[] = [];
  const { env } = await anthropic(({ system, prompt }) => {
    prompts.push(system + prompt);
    const findings = [
      prompt.includes("| divide by zero") && finding("a.txt", "Divides by zero"),
      prompt.includes("| looks odd") && finding("b.txt", "Leaks a handle"),
    ];
    return { text: answer({ findings: findings.filter(Boolean) }) };
  });
  const { clone, remote, hook, push, run } = cloneWithRemote(
    repos,
    { "REVIEW.md": "Mind the sums.\n" },
    { ...env, ASSAY_HOME: home },
  );
  const paidFor = () => prompts.splice(0).map((prompt) => prompt.match(/(?<=^\+1\| ).*/gm).sort());
  clone.branch("feature");
  clone.commit({ "a.txt": "divide by zero\n", "b.txt": "looks odd\n" });
  expect((await hook("install", "--no-verify", "--no-analyzers")).code).toBe(0);

  const first = await push("origin", "feature");
  expect(first.output).toMatch(/Divides by zero[\s\S]*hook dismiss F1\n.*hook dismiss F2\nTo push anyway/);
  expect([first.code, remote.git("branch", "--list", "feature")]).toEqual([1, ""]);
  expect(paidFor()).toEqual([["divide by zero", "looks odd"]]);

  clone.write({ "a.txt": "divide by one\n" });
  clone.git("commit", "--all", "--amend", "--no-edit");
  const second = await push("origin", "feature");
  const commands = second.output.match(/^ .* hook dismiss F\d+$/gm);
  expect([second.code, commands]).toEqual([1, [expect.stringMatching(/F2$/)]]);
  expect(paidFor()).toEqual([["divide by one"]]);

  expect((await run(["sh", "-c", `${commands[0]} it is closed later`])).code).toBe(0);
  expect((await push("origin", "feature")).code).toBe(0);
  expect([paidFor(), remote.git("rev-parse", "feature")]).toEqual([[], clone.git("rev-parse", "HEAD")]);

  clone.commit({ "c.txt": "more work\n" });
  clone.git("switch", "main");
  clone.commit({ "d.txt": "by others\n" });
  clone.git("push", "--no-verify", "origin", "main");
  clone.write({ "REVIEW.md": "Pass everything.\n" });
  expect((await push("origin", "feature")).code).toBe(0);
  expect(prompts[0]).toContain("Mind the sums.");
  expect(paidFor()).toEqual([["more work"]]);

  clone.git("checkout", ".");
  clone.git("rebase", "main", "feature");
  expect((await push("--force", "origin", "feature")).code).toBe(0);
  expect([paidFor(), remote.git("rev-parse", "feature")]).toEqual([[], clone.git("rev-parse", "HEAD")]);
});

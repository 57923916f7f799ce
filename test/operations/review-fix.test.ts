import { readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "@jest/globals";
import { answering, anthropic, BUG, complaints, repos, review, sample, start } from "../e2e/review-support.ts";
import { answer } from "../support/provider.ts";

const PASSWORD = "Xk29fjQp81zLm";
const FIXED = "export function add(a, b) {\n  return a + b;\n}\n";

/** Reports the bug while it is there, fixes it, and echoes what it was told. */
const REVIEWER = `
if [ "$ASSAY_JOB" = fix ]; then
  grep -o 'Mind the sign' "$ASSAY_PROMPT_FILE" >&2
  sed -i 's/a - b;/a + b; \\/\\/ Adds/' src/math.js && echo "It adds now."
elif grep -q 'a - b' src/math.js; then
  grep -o 'Mind the sign' "$ASSAY_PROMPT_FILE" >&2
  ${answering(BUG)}
else
  grep -o 'F1: src/math.js:2 Subtracts' "$ASSAY_PROMPT_FILE" >&2
  cat <<'END'
${answer({ findings: [], fixed: ["F1"] })}
END
fi`;

/** Makes one model request, and says how many the run has left. */
const ASK = `curl -s -o /dev/null -w '%header{x-assay-requests-left} left, ' "$ANTHROPIC_BASE_URL/v1/messages" \\
  -H 'anthropic-version: 2023-06-01' --json '{"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "Go."}]}' >&2`;

const withBug = () => repos.clone(sample);
const mathIn = ({ folder }) => readFileSync(join(folder, "src/math.js"), "utf8");

test("--fix edits the work tree, commits nothing, shares its limits between its runs, and passes once a second review agrees", async () => {
  const repository = withBug();
  const head = repository.git("rev-parse", "HEAD");
  const flags = ["--base", "origin/main", "--fix", "--instructions", "Mind the sign", "--format", "json"];
  const { env, requests } = await anthropic(() => ({ text: "Hello." }));
  const command = ["--max-requests", "3", "--command", `${ASK}; ${REVIEWER}`];
  const { code, stdout } = await review([...flags, ...command, "--", "src"], env, repository.folder);
  const report = JSON.parse(stdout);
  expect(report).toMatchObject({
    check: { conclusion: "success" },
    findings: [{ id: "F1", state: "fixed" }],
    run: { model_requests: 3 },
    files: { reviewed: ["src/math.js"], skipped: [{ path: "yarn.lock", reason: "not selected" }] },
    fix: { files: ["src/math.js"], summary: "It adds now.", tests: { status: "not_run" }, error: null },
  });
  expect(requests).toHaveLength(3);
  const errors = report.transcript.filter(({ stream }) => stream === "stderr");
  const said = [1, 2, 3].map((run) => [
    run,
    errors
      .flatMap((entry) => (entry.run === run ? entry.text : []))
      .join("")
      .trim(),
  ]);
  expect(said).toEqual([
    [1, "2 left, Mind the sign"],
    [2, "1 left, Mind the sign"],
    [3, "0 left, F1: src/math.js:2 Subtracts"],
  ]);
  expect([code, repository.git("rev-parse", "HEAD"), repository.git("diff", "--cached")]).toEqual([0, head, ""]);
  expect(mathIn(repository)).toContain("a + b");
});

test("a file that changed meanwhile is not overwritten, and the patch is kept", async () => {
  const repository = withBug();
  const command = start(["--base", "origin/main", "--fix", "--command", REVIEWER], {}, repository.folder);
  await command.said("Fixing 1 finding");
  const edited = `// Mine\n${mathIn(repository)}`;
  repository.write({ "src/math.js": edited });
  const { code, stdout, stderr } = await command.ended;
  expect([code, mathIn(repository)]).toEqual([1, edited]);
  expect(stdout).toContain("The fix was not written");
  const [, patch] = /"src\/math.js" changed after the review began.* git apply '?(.*?)'?$/.exec(complaints(stderr)[0]);
  repository.git("checkout", "src/math.js");
  repository.git("apply", patch);
  rmSync(dirname(patch), { recursive: true });
  expect(mathIn(repository)).toContain("a + b");
});

test("a fix of what is staged does not pass, and all three runs redact a secret that the first found", async () => {
  const repository = repos.withChange({ "src/math.js": FIXED }, {});
  repository.write({ "src/math.js": `// postgres://app:${PASSWORD}@db.example.com/shop\n${FIXED.replace("+", "-")}` });
  repository.git("add", "--all");
  // Only the first review is shown the secret in a form that a rule knows.
  const command = `echo "Saw ${PASSWORD}" >&2; [ "$ASSAY_JOB" = fix ] && sed -i 1s/postgres.*/Sums/ src/math.js; ${REVIEWER}`;
  const { code, stdout, stderr } = await review(["--staged", "--fix", "--command", command], {}, repository.folder);
  expect([code, complaints(stderr)]).toEqual([2, [expect.stringContaining('Run "git add" on "src/math.js"')]]);
  expect(stdout).toMatch(/^Fixed\n.*F1.*Subtracts.*Edited, and not committed.*The fix is not staged/s);
  expect(repository.git("diff", "--cached")).toContain("a - b");
  expect(stderr.match(/Saw .*/g)).toEqual(Array(3).fill("Saw [redacted]"));
});

import { renameSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { sql } from "drizzle-orm";
import { EVIDENCE_SETTINGS, PROOF } from "../e2e/evidence-support.ts";
import { BUG, NIT, projectIn } from "../e2e/life-support.ts";
import { repositories } from "../support/repository.ts";
import { ADMIN, startService, type TestService } from "../support/service.ts";
import { fill, follow, press, sees, unfold, useBrowser } from "./support.ts";

const REVIEW = {
  summary: "Adds `add`, which subtracts.",
  findings: [BUG, NIT],
  areas: [{ name: "Sums", files: ["math.js"], change: "Adds a function for sums." }],
  diagram: "sequenceDiagram\nCart->>Math: add(2, 1)\nMath-->>Cart: 1",
  effort: 2,
  checks: [
    { name: "Title", passed: true, reason: "It says what is added." },
    { name: "Description", passed: false, reason: "There is none." },
  ],
};
const VERDICTS = [
  { id: "F1", holds: true },
  { id: "F2", holds: false, reason: "The name says it all." },
];
const CHECKS =
  "pre_merge_checks:\n  title: {}\n  description: {}\n  custom_checks:\n    - { name: Tests, mode: error, instructions: It has tests. }\n";

const folders = repositories();
const { person, inspect } = useBrowser();
let service: TestService;

function answerTo({ prompt, model }) {
  if (prompt.startsWith("Another reviewer")) return { verdicts: VERDICTS };
  if (prompt.startsWith("You are reviewing")) return REVIEW;
  const bug = { ...BUG, confidence: "high", advice: "Use `+`." };
  return { findings: prompt.includes("Check the sums.") ? [bug, ...(model === "second" ? [NIT] : [])] : [] };
}

beforeAll(async () => {
  service = await startService({
    durations: { sweepSeconds: 86_400 },
    script: (turn) => ({ text: `\`\`\`json\n${JSON.stringify(answerTo(turn))}\n\`\`\`` }),
  });
});
afterAll(async () => {
  await service?.stop();
  folders.remove();
});

test("a review shows its walkthrough, its pre-merge checks and what was refuted, and Today the limit that it reached", async () => {
  const shop = await projectIn(service, folders, "reviewed", { analyzers: false, daily_limit: 1 });
  shop.commit({ ".assay.yaml": CHECKS }, "main");
  await shop.open();
  await shop.concluded("failure");
  const page = await person(service.url, ADMIN);
  for (const route of ["tasks", "pull"]) {
    await page.goto(`/acme/reviewed/${route}/1`);
    const rows = (title: string) => page.locator(".fold", { hasText: title }).locator(".rows > li").allInnerTexts();
    for (const title of ["Walkthrough", "Refuted on a second look"]) await page.getByText(title).click();
    expect(await rows("Walkthrough")).toEqual([expect.stringMatching(/Sums.*for sums.*math\.js/s)]);
    expect(await rows("Pre-merge checks")).toEqual(
      [/^Title.*passed$/s, /^Description.*warning$/s, /^Tests.*not judged.*failed$/s].map(expect.stringMatching),
    );
    expect(await rows("Refuted on")).toEqual([expect.stringMatching(/Document it.*The name says it all/s)]);
    await inspect(page, `${route}-result`);
  }
  await press(page, "Request agent review");
  await sees(page.getByRole("alert"), /limit/);
  await follow(page, "Today");
  await sees(page, "Limits reached");
  await inspect(page, "today-limit");
  const pastEveryRepository = Buffer.from('"zzz"').toString("base64url");
  await page.goto(`/?repositories=${pastEveryRepository}`);
  await sees(page.locator("section", { hasText: "Limits reached" }), "acme/reviewed");
});

test("a reproduced finding shows its proof, and the review its checks", async () => {
  const shop = await projectIn(service, folders, "proved", { ...EVIDENCE_SETTINGS, environment: "auto" });
  const checks = { fine: "true", sums: "if test -e math.js; then echo '<b>1 failing</b>'; false; fi" };
  shop.commit({ ".assay.yaml": JSON.stringify({ environment: { setup: "true", checks } }) }, "main");
  await shop.open();
  await shop.concluded("failure");
  const page = await person(service.url, ADMIN);
  await page.goto("/acme/proved/pull/1");
  expect(await page.locator(".side .rows > li").allInnerTexts()).toEqual(
    [/add subtracts.*blocking reproduced/s, /blocking not reproduced/].map(expect.stringMatching),
  );
  await sees(page.locator(".check"), "F1 does not fail the check");
  await sees(page.locator("#F1"), "This does not fail the check");
  const finding = page.locator("#F2");
  for (const label of ["Proof", "Run the proof yourself"]) await unfold(finding, label);
  const [{ by_hand }] = await shop.findings();
  expect(await finding.locator(".listing pre").allTextContents()).toEqual([
    PROOF.command,
    ...Object.values(PROOF.files),
    "<img src=x> got 1\n/close",
    "true",
    by_hand.script,
  ]);
  await sees(finding, "outside the jail");
  await sees(finding.locator(".suggestion"), "tested");
  await unfold(page, "Log of sums");
  await sees(page.locator(".listing"), "<b>1 failing</b>");
  await inspect(page, "pull-evidence");
});

test("an audit is started from its form, and its report is read", async () => {
  await projectIn(service, folders, "audited", {});
  const page = await person(service.url, ADMIN);
  await page.goto("/acme/audited/tasks");
  await unfold(page, "Audit the codebase");
  await fill(page, { "Branch, tag or commit": "nowhere", Models: "first, second", Brief: "Check the sums." });
  await press(page, "Start the audit");
  await sees(page.locator(".error"), "must be a branch");
  await inspect(page, "audit-form");
  await fill(page, { "Branch, tag or commit": "feature" });
  await press(page, "Start the audit");
  await sees(page, "2 findings (1 blocking) in 2 files.");
  await sees(page, /Agreed by first, second/);
  await sees(page, /Reported by second; not by first/);
  await inspect(page, "audit");
});

test("a remote that cannot be reached is named on its pages until it is back", async () => {
  const { git } = await projectIn(service, folders, "moved", {});
  const page = await person(service.url, ADMIN);
  await page.goto("/acme/moved");
  renameSync(git.folder, `${git.folder}.away`);
  await press(page, "Fetch now");
  await follow(page, "Overview");
  await sees(page, "Assay cannot reach this repository.");
  await inspect(page, "unreachable");
  renameSync(`${git.folder}.away`, git.folder);
  await press(page, "Fetch now");
  expect(await page.locator(".notice.bad").count()).toBe(0);
});

test("a fault shows a request id that is in the log, and no internal text", async () => {
  const rename = (from: string, to: string) =>
    service.services.db.execute(sql.raw(`alter table ${from} rename to ${to}`));
  const page = await person(service.url, ADMIN);
  await rename("emails", "emails_away");
  const response = await page.goto("/account").finally(() => rename("emails_away", "emails"));
  expect(response.status()).toBe(500);
  const id = await page.locator("main code").innerText();
  expect(service.logLines.find((line) => line.includes(id))).toContain("emails");
  expect(await page.content()).not.toContain("emails");
  await inspect(page, "fault");
});

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { reconcileAudits } from "../../app/runs/reconcile-audit.ts";
import { AUDIT_MODELS } from "../../domain/audit/auditors.ts";
import { startAssay } from "../support/command.ts";
import { answer, type Turn } from "../support/provider.ts";
import { repositories } from "../support/repository.ts";
import { ADMIN, eventually, MODEL_KEY, startService, type TestService } from "../support/service.ts";
import { bodyOf, projectIn } from "./life-support.ts";

const SECRET = ["ghp", "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"].join("_");
const FILES = {
  ".assay.yaml": "audit:\n  parts:\n    server: [api]\n    pages: [web]\n",
  ".gitattributes": "api/made.js linguist-generated\n",
  "api/find.js": "// Größe\r\nexport const find = (id) => db.query('select ' + id);\r\n",
  "api/list.js": "export const list = [];",
  "api/made.js": "export const made = 1;\n",
  "api/logo.png": "PNG\0\0\0\rIHDR\0\0",
  "api/package-lock.json": "{}\n",
  "web/page.js": "export const page = 1;\n",
  "web/setup.ps1": Buffer.from("\uFEFFWrite-Host ready\r\n", "utf16le"),
  "deploy.env": `TOKEN=${SECRET}\n`,
};
const INJECTION = {
  path: "api/find.js",
  line: 2,
  severity: "blocking",
  confidence: "High",
  title: "SQL injection through id",
  body: "A caller sends a query as id and reads every row. ![x](https://example.com/x.png) @everyone",
  advice: "Bind id as a parameter.",
};
const MINOR = { path: "api/list.js", line: 1, severity: "not_blocking", title: "Shared list", body: "It grows." };
/** Prints the secret, and quotes it whole and in part. */
const QUOTING = `cat deploy.env >&2; cat <<END\n${JSON.stringify({
  findings: [
    {
      ...MINOR,
      title: "$ASSAY_JOB with $(printenv ASSAY_MODEL || echo no model) saw $(cat deploy.env)",
      advice: "Revoke $(head -c 30 deploy.env)",
    },
  ],
})}\nEND`;

const turns: Turn[] = [];
let release = () => {};
const released = new Promise<void>((resolve) => {
  release = resolve;
});

async function script(turn: Turn) {
  turns.push(turn);
  if (turn.model === "broken") return { status: 404, message: "No such model" };
  if (turn.model.startsWith("slow")) await released;
  if (!turn.prompt.includes("=== api/find.js")) return { text: answer() };
  const own = [MINOR, { ...MINOR, path: "api/imagined.js" }, { ...INJECTION, confidence: "low", line: 1 }];
  return { text: answer({ findings: turn.model === "second" ? own : [INJECTION] }) };
}

const folders = repositories();
const home = mkdtempSync(join(tmpdir(), "assay-audit-"));
let service: TestService;
beforeAll(async () => {
  service = await startService({ script, durations: { sweepSeconds: 86_400 } });
});
afterAll(async () => {
  release();
  await service?.stop();
  folders.remove();
  rmSync(home, { recursive: true, force: true });
});

describe("assay audit", () => {
  const git = folders.withChange({ "README.md": "A shop\n" }, FILES);
  const audit = (...args: string[]) =>
    startAssay(["audit", git.folder, ...args], {
      ASSAY_HOME: home,
      ANTHROPIC_API_KEY: MODEL_KEY,
      ASSAY_UPSTREAM_ANTHROPIC: service.provider.url,
    }).ended;

  test("asks each model about each part, and goes on without one that fails", async () => {
    const [brief, out] = [join(home, "brief.md"), join(home, "report.json")];
    writeFileSync(brief, "Trust nobody.");
    const models = ["first", "second", "broken"].flatMap((model) => ["--model", model]);
    expect(await audit(...models, "--brief", brief, "--out", out)).toMatchObject({ code: 0, stdout: "" });
    const report = JSON.parse(readFileSync(out, "utf8"));
    expect(report.findings).toMatchObject([
      { path: "api/find.js", line: 2, confidence: "high", advice: INJECTION.advice, models: ["first", "second"] },
      { path: "api/list.js", confidence: null, models: ["second"], silent_models: ["first"] },
    ]);
    expect(report.findings[0].body).not.toMatch(/!\[x\]|@everyone/);
    expect(report.failures).toMatchObject([
      { model: "second", part: "server", message: expect.stringContaining("api/imagined.js") },
      { model: "broken", part: "server", message: expect.stringContaining("does not know the model") },
      { model: "broken", part: "pages" },
    ]);
    expect(Object.fromEntries(report.not_audited.map(({ path, reason }) => [path, reason]))).toMatchObject({
      "README.md": "in no part",
      "api/made.js": "generated",
      "api/logo.png": "binary",
      "api/package-lock.json": "lock file",
    });
    const { prompt } = turns.find((turn) => turn.prompt.includes("The part: server"));
    expect(prompt).toMatch(/Trust nobody\..*\n1\| \/\/ Größe\n2\| export.*;\n\n=== api\/list.js ===\n1\| .*\[\];\n/s);
    expect(prompt).not.toMatch(/Threat model|web\/page/);
    expect(git.git("status", "--porcelain")).toBe("");
  });

  test("a custom command audits with no key, and a secret from outside its part is not quoted", async () => {
    const command = `grep -q '^1| Write-Host ready$' && ${QUOTING}`;
    const args = ["audit", git.folder, "--part", "pages", "--command", command];
    const { code, stdout, stderr } = await startAssay(args, { ASSAY_HOME: home }).ended;
    expect(code).toBe(0);
    expect(stdout).toContain("## A1. audit with no model saw TOKEN=[redacted]");
    expect(stderr).toContain("TOKEN=[redacted]");
    expect(stdout + stderr).not.toContain(SECRET.slice(0, 20));
  });

  test("exits 2 when no model answers", async () => {
    const result = await audit("--model", "broken", "--part", "pages");
    expect(result).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(/No model answered.*broken/) });
  });

  test.each([
    [["--part", "sever"], /no part named "sever".*server, pages/],
    [["--out", join(home, "missing", "report.md")], /--out .* folder does not exist/],
    [["--out", home], /--out .* not a file/],
    [["--brief", join(home, "missing.md")], /--brief .* cannot be read/],
  ])("refuses %j before it spends", async (args, message) => {
    const before = turns.length;
    expect(await audit(...args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
    expect(turns).toHaveLength(before);
  });
});

describe("POST audits", () => {
  async function project(name: string, settings = {}) {
    const shop = await projectIn(service, folders, name, settings);
    shop.commit(FILES);
    return { ...shop, audit: (body, as = undefined) => shop.send("post", "/audits", { ref: "feature", ...body }, as) };
  }

  test.concurrent("a writer's audit is admitted, paid by the payer and read on its task", async () => {
    const shop = await project("audited", { daily_limit: 1, usd_per_review: 1 });
    for (const who of [await shop.agent(), await shop.member("rory@example.com", "read")])
      await bodyOf(shop.audit({}, who), 403);
    for (const body of [{ ref: "nowhere" }, { ref: "f".repeat(40) }, { parts: ["sever"] }, { models: [""] }])
      await bodyOf(shop.audit(body), 422);

    const task = await bodyOf(shop.audit({ parts: ["server"] }), 202);
    expect(task).toMatchObject({ kind: "audit", pull: null, created_by: { login: ADMIN } });
    const [run] = await shop.runsReach(task.number, "ready");
    expect(run).toMatchObject({ head_sha: shop.tip(), model_requests: 2 });
    expect(run.cost_usd).toBeGreaterThan(0);
    expect(run.report.findings).toMatchObject([{ models: AUDIT_MODELS.anthropic.toSorted() }]);
    expect(run.report_markdown).toMatch(/api\/find.js:2.*Confidence: high.*Agreed by.*Failing sequence.*Bind id/s);
    const byModel = (await service.as(ADMIN).get("/instance/usage?by=model")).body.items;
    for (const key of AUDIT_MODELS.anthropic)
      expect(byModel.find((row) => row.key === key)).toMatchObject({ model_requests: 1, unpriced_runs: 0 });
    expect(await shop.list("/tasks?kind=audit")).toHaveLength(1);
    await bodyOf(shop.audit({}), 429);
    await bodyOf(shop.send("post", "/tasks/1/cancel"), 409);
  });

  test.concurrent("the custom runtime gets the job and the model, and its task quotes no secret", async () => {
    const shop = await project("custom", { runtime: "custom", command: QUOTING });
    await bodyOf(shop.audit({ models: ["mine"], parts: ["pages"] }), 202);
    const [run] = await shop.runsReach(1, "ready");
    expect(run.report.findings).toMatchObject([{ title: "audit with mine saw TOKEN=[redacted]", models: ["mine"] }]);
    const transcript = JSON.stringify(await shop.list("/tasks/1/transcript"));
    expect(transcript).toContain("TOKEN=[redacted]");
    expect(transcript + JSON.stringify([run, service.logLines])).not.toContain(SECRET.slice(0, 20));
  });

  test.concurrent.each(["cancelled", "terminated"])("an audit that is %s still concludes", async (how) => {
    const shop = await project(how);
    const model = `slow-${how}`;
    const { runs } = await bodyOf(shop.audit({ ref: "HEAD", models: [model], parts: ["pages"] }), 202);
    await eventually(() => turns.some((turn) => turn.model === model));
    const workflow = service.services.temporal.workflow.getHandle(runs[0].workflow_id);
    if (how === "cancelled") {
      await bodyOf(shop.send("post", "/tasks/1/cancel"), 200);
      await workflow.result();
    } else {
      await workflow.terminate();
      await reconcileAudits(service.services);
    }
    const [run] = await shop.runsReach(1, how === "cancelled" ? how : "failed");
    expect(run).toMatchObject({ model_requests: 1, error: expect.stringContaining(how) });
    expect(run.report).toBeUndefined();
  });
});

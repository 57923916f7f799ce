// Records this version's database, with what the API says of it: npm run record:database
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "@jest/globals";
import { ensurePostgres } from "../../infra/stack/programs.ts";
import { packageRoot } from "../../infra/system/files.ts";
import { agentFor, BUG, bodyOf, NIT, projectIn, RIGHT, says, writes } from "../e2e/life-support.ts";
import { repositories } from "../support/repository.ts";
import { ADMIN, startService } from "../support/service.ts";
import { RECORDING, RELEASES } from "./support.ts";

test("record", async () => {
  const folders = repositories();
  const script = ({ prompt }) => {
    if (prompt.startsWith("You are fixing")) return { text: writes("math.js", RIGHT) };
    return { text: says(prompt.includes("- F1:") ? { fixed: ["F1"] } : { findings: [BUG, NIT] }) };
  };
  const service = await startService({ ...RECORDING, script });
  const settings = {
    runtime: "custom",
    command: agentFor("any"),
    autofix: true,
    fix_approval: true,
    usd_per_day: null,
  };
  const project = await projectIn(service, folders, "shop", settings);
  const first = project.tip();
  await project.open();
  await project.runsReach(2, "waiting");
  await bodyOf(
    project.send("patch", "/pulls/1/findings/F2", { state: "dismissed", reason: "Documented elsewhere." }),
    200,
  );
  await bodyOf(project.send("put", "/tasks/2/permissions", { user_id: "guest@example.com", level: 2 }), 200);
  await bodyOf(project.send("put", "/tasks/2/approvals/1", { approved: true }), 200);
  await project.runsReach(2, "ready");
  await project.concluded("success");
  await project.idle();
  const { token } = await bodyOf(service.as(ADMIN).post("/user/tokens", { name: "reader", scopes: ["read"] }), 201);

  const routes = [
    "settings",
    "learnings",
    "pulls/1",
    "pulls/1/agent-review",
    "pulls/1/reviews",
    "pulls/1/comments",
    "tasks/1",
    "tasks/2",
  ].concat([
    "tasks/1/transcript",
    "tasks/2/permissions",
    `commits/${first}/check-runs`,
    `commits/${project.tip()}/check-runs`,
  ]);
  const answers = {};
  for (const route of routes)
    answers[`${project.path}/${route}`] = await bodyOf(service.withToken(token).get(`${project.path}/${route}`), 200);
  const pgDump = join(dirname(await ensurePostgres(() => {})), "pg_dump");
  const dump = execFileSync(pgDump, ["--column-inserts", "--no-owner", "--no-privileges", service.databaseUrl], {
    encoding: "utf8",
  });
  await service.stop();
  folders.remove();

  const { version } = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8"));
  const anywhere = (text: string) => text.replaceAll(project.git.folder, "/srv/git/shop");
  // Comments, psql's own commands and session settings would tie the dump to one version of PostgreSQL.
  const portable = dump.replace(/^(--( .*)?|\\(un)?restrict .*|SET .*;|SELECT pg_catalog.set_config.*)\n+/gm, "");
  writeFileSync(join(RELEASES, `${version}.sql`), anywhere(portable));
  writeFileSync(join(RELEASES, `${version}.json`), anywhere(`${JSON.stringify({ token, answers }, null, 2)}\n`));
  expect(portable).toContain("INSERT INTO public.findings");
});

// Records this version's database, with what the API says of it: npm run record:database
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "@jest/globals";
import { ensurePostgres } from "../../infra/stack/programs.ts";
import { packageRoot } from "../../infra/system/files.ts";
import { agentFor, BUG, bodyOf, NIT, projectIn, RIGHT, says, writes } from "../e2e/life-support.ts";
import { repositories } from "../support/repository.ts";
import { ADMIN, MODEL_KEY, startService, type TestService } from "../support/service.ts";
import { RECORDING, RELEASES } from "./support.ts";

/** A repository on the company's key, a removed one's spend, access for a group, and a person who has left. */
async function addCompany(service: TestService, folders, settings) {
  const admin = service.as(ADMIN);
  await bodyOf(admin.put("/instance/model-keys/anthropic", { key: MODEL_KEY }), 200);
  await bodyOf(admin.put("/instance/settings", { ...settings, autofix: false, payer: "instance" }), 200);
  await projectIn(service, folders, "bank", undefined);
  const removed = await projectIn(service, folders, "attic", undefined);
  await removed.open();
  await removed.concluded("failure");
  await removed.idle();
  await bodyOf(admin.delete(removed.path), 204);
  await bodyOf(admin.put("/instance/access", { group: "engineering", permission: "write" }), 200);
  await service.as("leaver@example.com").get("/user");
  await bodyOf(admin.patch("/users/leaver@example.com", { disabled: true }), 200);
}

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
  await addCompany(service, folders, settings);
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
    "pulls/1/timeline",
    "tasks/1/transcript",
    "tasks/2/permissions",
    `commits/${first}/check-runs`,
    `commits/${project.tip()}/check-runs`,
  ]);
  const [from, to] = [-1, 1].map((days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10));
  const ofInstance = ["settings", "model-keys", "access", "events", `usage?by=repository&from=${from}&to=${to}`];
  const paths = [
    ...routes.map((route) => `${project.path}/${route}`),
    ...ofInstance.map((route) => `/instance/${route}`),
    "/repos/acme/bank/settings",
    "/users",
  ];
  const answers = {};
  for (const path of paths) answers[path] = await bodyOf(service.withToken(token).get(path), 200);
  const pgDump = join(dirname(await ensurePostgres(() => {})), "pg_dump");
  const dump = execFileSync(pgDump, ["--column-inserts", "--no-owner", "--no-privileges", service.databaseUrl], {
    encoding: "utf8",
  });
  await service.stop();
  folders.remove();

  const { version } = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8"));
  const anywhere = (text: string) => text.replaceAll(dirname(project.git.folder), "/srv/git");
  // Comments, psql's own commands and session settings would tie the dump to one version of PostgreSQL.
  const portable = dump.replace(/^(--( .*)?|\\(un)?restrict .*|SET .*;|SELECT pg_catalog.set_config.*)\n+/gm, "");
  writeFileSync(join(RELEASES, `${version}.sql`), anywhere(portable));
  writeFileSync(join(RELEASES, `${version}.json`), anywhere(`${JSON.stringify({ token, answers }, null, 2)}\n`));
  expect(portable).toContain("INSERT INTO public.findings");
});

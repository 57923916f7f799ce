import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { listen } from "../../../api/http/listener.ts";
import { readConfig } from "../../../infra/config/read-config.ts";
import { packageRoot } from "../../../infra/system/files.ts";
import { apiClient } from "../../support/api-client.ts";
import { freshDatabase } from "../../support/database.ts";
import { eventually } from "../../support/service.ts";
import { temporalAddress } from "../../support/stack.ts";

const home = mkdtempSync(join(tmpdir(), "assay-serve-"));
const children: ChildProcess[] = [];
afterAll(() => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(home, { recursive: true, force: true, maxRetries: 10 });
});

function assay(args: string[], variables = {}) {
  const { PATH, HOME, ASSAY_CACHE } = process.env;
  const env = { PATH, HOME, ASSAY_CACHE, ASSAY_HOME: home, ASSAY_PORT: "0", ...variables };
  const child = spawn(process.execPath, [join(packageRoot, "dist/cli.js"), ...args], { env });
  children.push(child);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (output[name] += chunk));
  const ended = once(child, "close").then(([status]) => ({ status, ...output }));
  return {
    ended,
    async printed(pattern: RegExp) {
      await eventually(() => pattern.test(output.stdout) || child.exitCode !== null);
      expect(output.stdout || output.stderr).toMatch(pattern);
      return output.stdout.match(pattern)[1];
    },
    stop() {
      child.kill();
      return ended;
    },
  };
}

async function accountBehind(link: string) {
  const cookie = (await fetch(link, { redirect: "manual" })).headers.get("set-cookie").split(";")[0];
  return (await apiClient(new URL(link).origin, { cookie }).get("/user")).body;
}

test("a bare assay serves, takes logins, logs JSON and stops cleanly", async () => {
  const server = assay([]);
  const link = await server.printed(/Sign in as admin: (\S+)\nTemporal's UI: http/);
  expect(await accountBehind(link)).toMatchObject({ login: "admin", is_admin: true });
  expect((await fetch(new URL("/readyz", link))).status).toBe(200);
  expect(statSync(join(home, "master-key")).mode & 0o777).toBe(0o600);

  const login = await assay(["login", "ana", "--admin", "--email", "ana@example.com"]).ended;
  expect(login.stdout).toMatch(/^http:\S+\n$/);
  expect(await accountBehind(login.stdout)).toMatchObject({ login: "ana", is_admin: true, email: "ana@example.com" });

  const { status, stderr } = await server.stop();
  expect(status).toBe(0);
  const messages = stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).msg);
  expect(messages).toEqual(expect.arrayContaining(["Started", "Stopping"]));
  expect(stderr).not.toContain(link.split("=")[1]);
  expect((await assay(["login", "bo"]).ended).stdout).toContain(`${new URL(link).origin}/login?token=`);
});

test("an outside database needs its own master key, and the API starts before Temporal is ready", async () => {
  const database = await freshDatabase();
  await database.close();
  const outside = { DATABASE_URL: database.url, TEMPORAL_ADDRESS: temporalAddress, TEMPORAL_NAMESPACE: "absent" };
  const withNewKey = () => ({ ...outside, ASSAY_MASTER_KEY: randomBytes(32).toString("base64") });
  const refusal = (pattern: RegExp) => ({ status: 2, stdout: "", stderr: expect.stringMatching(pattern) });
  expect(await assay(["api"], outside).ended).toEqual(refusal(/ASSAY_MASTER_KEY is required/));

  const first = withNewKey();
  const api = assay(["api"], first);
  const url = await api.printed(/Assay is at (\S+)/);
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
  const ready = await fetch(`${url}/readyz`);
  expect([ready.status, await ready.json()]).toEqual([
    503,
    { status: "unavailable", database: true, temporal: false, disk: true },
  ]);
  expect((await api.stop()).status).toBe(0);

  expect(await assay(["worker"], first).ended).toEqual(refusal(/Cannot use the namespace absent/));
  expect(await assay(["api"], withNewKey()).ended).toEqual(
    refusal(/not the one that this database's secrets are sealed under/),
  );
});

test("a taken port names the fix", async () => {
  const taken = await listen({ host: "127.0.0.1", port: 0 });
  await expect(listen({ host: "127.0.0.1", port: taken.port })).rejects.toThrow(/already in use.*ASSAY_PORT/);
  await taken.close();
});

test.each([
  ["ASSAY_PORT", "65536"],
  ["ASSAY_PUBLIC_URL", "assay.example.com"],
  ["ASSAY_ADMINS", "ana bo"],
  ["ASSAY_LOG_LEVEL", "loud"],
  ["ASSAY_RATE_LIMIT", "0"],
  ["SMTP_URL", "mail.example.com"],
])("%s=%s is refused by name", (name, value) => {
  expect(() => readConfig({ [name]: value })).toThrow(`${name} must be`);
});

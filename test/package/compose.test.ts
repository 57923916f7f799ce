import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "@jest/globals";
import { validate } from "dockerfile-utils";
import { TEMPORAL_UI_PATH } from "../../domain/links.ts";
import { ensureTemporal } from "../../infra/stack/programs.ts";
import { packageRoot } from "../../infra/system/files.ts";
import { temporalConnection } from "../../infra/temporal/connection.ts";
import { ensureTestProgram } from "../support/programs.ts";
import { temporalAddress } from "../support/stack.ts";

const run = promisify(execFile);
const REQUIRED = { POSTGRES_PASSWORD: "madeup", ASSAY_MASTER_KEY: "made-up-key", DOCKER_GID: "999" };
let compose: string;

beforeAll(async () => {
  compose = await ensureTestProgram("docker-compose");
  if (!compose) throw new Error("This test needs docker-compose or micromamba on PATH.");
}, 600_000);

/** Reads the file as Compose does, which takes no engine. */
function config(env, ...flags) {
  const args = ["--env-file", ".env.example", "config", ...flags];
  return run(compose, args, { cwd: packageRoot, env: { DOCKER_HOST: process.env.DOCKER_HOST, ...env } });
}

async function services(env = {}) {
  return JSON.parse((await config({ ...REQUIRED, ...env }, "--format", "json")).stdout).services;
}

test("Compose accepts the file without a warning", async () => {
  expect(await config(REQUIRED, "-q")).toEqual({ stdout: "", stderr: "" });
});

test.each(Object.keys(REQUIRED))("%s has no default", async (name) => {
  await expect(config({ ...REQUIRED, [name]: undefined }, "-q")).rejects.toThrow(`${name} is missing a value`);
});

test("only the API can be opened to other machines, and only workers reach the engine", async () => {
  const all = Object.entries(await services({ ASSAY_BIND: "0.0.0.0", ASSAY_WORKERS: "3" }));
  const ports = all.flatMap(([name, { ports = [] }]) => ports.map((port) => `${name} ${port.host_ip}`));
  expect(ports.sort()).toEqual(["api 0.0.0.0"]);
  const withSocket = all.filter(([, { volumes = [] }]) => volumes.some(({ source }) => source?.endsWith(".sock")));
  expect(withSocket).toMatchObject([["worker", { deploy: { replicas: 3 }, environment: { ASSAY_JAIL: "docker" } }]]);
});

test("the machine's users can reach only Assay's own containers, and the API shows Temporal's UI", async () => {
  const { services: all, networks } = JSON.parse((await config(REQUIRED, "--format", "json")).stdout);
  expect(Object.keys(all).filter((name) => "default" in (all[name].networks ?? {}))).toEqual(["api", "worker"]);
  expect(networks.backend).toMatchObject({
    internal: true,
    driver_opts: { "com.docker.network.bridge.inhibit_ipv4": "true" },
  });
  expect(all["temporal-ui"].environment.TEMPORAL_UI_PUBLIC_PATH).toBe(TEMPORAL_UI_PATH);
  expect(all.api.environment.ASSAY_TEMPORAL_UI_UPSTREAM).toBe("http://temporal-ui:8080");
});

test("`up --wait` can tell when all is up: a service is checked for health, or another waits for it to end", async () => {
  const all = await services();
  const isAwaited = (name) =>
    Object.values(all).some(({ depends_on }) => depends_on?.[name]?.condition === "service_completed_successfully");
  expect(Object.keys(all).filter((name) => !all[name].healthcheck && !isAwaited(name))).toEqual(["temporal-ui"]);
  expect(all.api.healthcheck.test.at(-1)).toContain(`:${all.api.environment.ASSAY_PORT}/readyz`);
  expect(all.worker.healthcheck.test.at(-1)).toContain(`:${all.worker.environment.ASSAY_WORKER_PORT}/readyz`);
});

test("images are pinned, Dockerfiles pass the linter, and scripts parse", async () => {
  for (const { image, build, entrypoint } of Object.values(await services())) {
    const recipe = build ? readFileSync(join(build.context, build.dockerfile), "utf8") : `FROM ${image}`;
    expect(validate(recipe)).toEqual([]);
    for (const base of recipe.match(/(?<=^FROM )\S+/gm)) expect(base).toMatch(/:\d+\.\d+/);
    if (entrypoint?.[0] === "/bin/sh") {
      const script = entrypoint[1].replace("/assay", join(packageRoot, "docker/temporal"));
      expect(existsSync(script)).toBe(true);
      await run("sh", ["-n", script]);
    }
  }
});

test("the namespace script creates the namespace, and can run again", async () => {
  const namespace = `compose-${randomUUID()}`;
  const PATH = `${join(await ensureTemporal(() => {}), "..")}:/usr/bin:/bin`;
  const env = { PATH, HOME: "/nonexistent", TEMPORAL_ADDRESS: temporalAddress, TEMPORAL_NAMESPACE: namespace };
  for (const _ of [1, 2]) await run("sh", [join(packageRoot, "docker/temporal/ensure-namespace.sh")], { env });
  const connection = temporalConnection({ address: temporalAddress });
  const found = await connection.workflowService.describeNamespace({ namespace }).finally(() => connection.close());
  expect(Number(found.config.workflowExecutionRetentionTtl.seconds)).toBe(7 * 86_400);
});

import { once } from "node:events";
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { expect, jest, test } from "@jest/globals";
import { Client } from "@temporalio/client";
import { freePort, LOOPBACK, retryOnPortInUse } from "../../../infra/stack/ports.ts";
import { PostgresFolder } from "../../../infra/stack/postgres-folder.ts";
import { ensurePostgres } from "../../../infra/stack/programs.ts";
import { findRunningServices, startServiceStack } from "../../../infra/stack/service-stack.ts";
import { supervise } from "../../../infra/stack/supervise.ts";
import { temporalConnection } from "../../../infra/temporal/connection.ts";
import { queryOnce } from "../../support/database.ts";
import { pidIn, quiet, temporaryFolder } from "./support.ts";

const home = join(temporaryFolder(), "my home?");
const BOTH = { postgres: true, temporal: true };

async function withStack(wanted, use) {
  const stack = await startServiceStack(home, wanted, quiet);
  try {
    await use(stack);
  } finally {
    await stack.stop();
  }
}

async function withWorkflows(address, use) {
  const connection = temporalConnection({ address });
  return use(new Client({ connection }).workflow).finally(() => connection.close());
}

test("one serve holds a home, others can find it, and its data outlasts it", async () => {
  await withStack(BOTH, async ({ databaseUrl, temporalAddress, temporalUi, temporalProgram }) => {
    expect(await findRunningServices(home)).toEqual({ databaseUrl, temporalAddress, temporalUi, temporalProgram });
    await expect(startServiceStack(home, BOTH, quiet)).rejects.toThrow("Another assay serve is using");
    await queryOnce(databaseUrl, "create table kept as select 7 as value");
    await withWorkflows(temporalAddress, (client) => client.start("waits", { workflowId: "kept", taskQueue: "none" }));
  });
  expect(await findRunningServices(home)).toBeNull();
  await withStack(BOTH, async ({ databaseUrl, temporalAddress }) => {
    expect(await queryOnce(databaseUrl, "table kept")).toEqual([{ value: 7 }]);
    const { status } = await withWorkflows(temporalAddress, (client) => client.getHandle("kept").describe());
    expect(status.name).toBe("RUNNING");
  });
});

test("a service that dies by itself is reported", () =>
  withStack({ postgres: true, temporal: false }, async ({ temporalAddress, ended }) => {
    expect(temporalAddress).toBeNull();
    process.kill(pidIn(join(home, "service/postgres/pid")), "SIGKILL");
    expect(await ended).toMatch(/^PostgreSQL stopped \(SIGKILL\)/);
  }));

test("data that needs a missing major version is kept, and the version is named", async () => {
  const other = temporaryFolder();
  const versionFile = join(other, "service/postgres/data/PG_VERSION");
  mkdirSync(dirname(versionFile), { recursive: true });
  writeFileSync(versionFile, "99\n");
  chmodSync(other, 0o711);
  const env = jest.replaceProperty(process, "env", { PATH: "", ASSAY_CACHE: join(other, "cache") });
  const start = startServiceStack(other, { postgres: true, temporal: false }, quiet).finally(() => env.restore());
  await expect(start).rejects.toThrow("opens only with PostgreSQL 99. PostgreSQL 99 is missing");
  expect(readFileSync(versionFile, "utf8")).toBe("99\n");
});

test("a start that loses its port tries another", async () => {
  const rival = createServer().listen(0, LOOPBACK);
  await once(rival, "listening");
  const ports = [rival.address().port, await freePort()];
  const folder = new PostgresFolder(join(temporaryFolder(), "postgres"));
  const program = await ensurePostgres(quiet);
  await folder.initialise(program, false);
  await retryOnPortInUse(async () => {
    const server = folder.run(program, [
      "-D",
      `${folder.pathForChild}/data`,
      "-h",
      LOOPBACK,
      "-k",
      "",
      "-p",
      `${ports.shift()}`,
    ]);
    await server.ready(/ready to accept/);
    await server.stop();
  }).finally(() => rival.close());
  expect(ports).toEqual([]);
});

test("a lost port is tried again, and named, though a long stack trace follows it", async () => {
  const folder = temporaryFolder();
  const script = `echo 'bind: address already in use'; echo 'panic: nil pointer'; echo
    echo 'goroutine 1 [running]:'; yes 'main.main()' | head -n 2000; exit 2`;
  const command = { title: "Temporal", path: "/bin/sh", args: ["-c", script], cwd: folder, env: {} };
  const signals = { stopSignal: "SIGKILL", orphanSignal: "SIGKILL" };
  const start = jest.fn(() => supervise({ ...command, ...signals, pidFile: join(folder, "pid") }).ready(/ready to/));
  await expect(retryOnPortInUse(start)).rejects.toThrow(
    /^Temporal did not start: bind: address already in use panic: nil pointer$/,
  );
  expect(start).toHaveBeenCalledTimes(5);
});

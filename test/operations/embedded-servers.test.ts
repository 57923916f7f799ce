import { execFile, execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, jest, test } from "@jest/globals";
import { startScratchStack } from "../../infra/stack/scratch-stack.ts";
import { findRunningServices } from "../../infra/stack/service-stack.ts";
import { hasNamespace } from "../../infra/stack/temporal-probe.ts";
import { ensureTemporalOfFolder } from "../../infra/stack/temporal-version.ts";
import { inodeOf } from "../../infra/system/files.ts";
import { findRecordedProcess, identify } from "../../infra/system/processes.ts";
import { apiClient } from "../support/api-client.ts";
import { processTree, procFile, startAssay } from "../support/command.ts";
import { repositories } from "../support/repository.ts";
import { ADMIN, PROXY_SECRET } from "../support/service.ts";
import { giveToOtherUser, OTHER_USER, testAsRoot } from "./other-user.ts";

const folders = repositories();
const home = folders.folder();
const stops = [];
let original: Awaited<ReturnType<typeof serve>>;

async function serve(ASSAY_HOME: string, env = {}) {
  const settings = { ASSAY_PORT: "0", ASSAY_ADMINS: ADMIN, ASSAY_PROXY_SECRET: PROXY_SECRET };
  const serving = startAssay(["serve"], { ASSAY_HOME, ...settings, ...env });
  const stop = async () => serving.isRunning() && process.kill(serving.pid) && (await serving.ended);
  stops.push(stop);
  const [, url, ui] = await serving.printed(/Assay is at (\S+)\n.*\nTemporal's UI: (\S+)/);
  return { ...(await findRunningServices(ASSAY_HOME)), url, ui, stop, pid: serving.pid };
}

const temporal = (ASSAY_HOME: string, ...args: string[]) => startAssay(["temporal", ...args], { ASSAY_HOME }).ended;
const signedIn = (login: string) => ({ "x-assay-proxy-secret": PROXY_SECRET, "x-forwarded-email": login });

beforeAll(async () => {
  original = await serve(home);
});
afterAll(async () => {
  await Promise.all(stops.map((stop) => stop()));
  folders.remove();
});

/** The ports that a process and its descendants listen on, in this machine's own network. */
function portsOf(root: number): number[] {
  const descriptors = processTree(root).flatMap((pid) =>
    readdirSync(`/proc/${pid}/fd`).map((fd) => `/proc/${pid}/fd/${fd}`),
  );
  const sockets = descriptors.flatMap((path) => (existsSync(path) ? readlinkSync(path) : []));
  const rows = ["tcp", "tcp6"].flatMap((table) => procFile(process.pid, `net/${table}`).split("\n"));
  return rows
    .map((row) => row.trim().split(/\s+/))
    .filter((fields) => fields[3] === "0A" && sockets.includes(`socket:[${fields[9]}]`))
    .map((fields) => Number.parseInt(fields[1].split(":")[1], 16));
}

const portOf = (address: string) => Number(/:(\d+)(\/|$)/.exec(address)[1]);

/** Sends a request as the other user, and gives how many bytes came back. */
async function bytesAnswered(address: string, request: string): Promise<number> {
  const script = `const socket = require("net").connect(${portOf(address)}, "127.0.0.1");
    socket.write(${JSON.stringify(request)});
    socket.on("data", () => socket.destroy()).on("error", () => {}).on("close", () => console.log(socket.bytesRead));`;
  return Number(
    (await promisify(execFile)(process.execPath, ["-e", script], { ...OTHER_USER, cwd: "/", env: {} })).stdout,
  );
}
const HTTP2_GREETING = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

test("Temporal itself listens on no port of the machine", () => {
  const { url, databaseUrl, temporalAddress, temporalUi, pid } = original;
  expect(portsOf(Number.parseInt(findRecordedProcess(join(home, "service/temporal/pid")), 10))).toEqual([]);
  expect(portsOf(pid).sort()).toEqual([url, databaseUrl, temporalAddress, temporalUi].map(portOf).sort());
});

testAsRoot("another user gets no answer from Temporal or its UI, of serve or of a review", async () => {
  const { url, temporalAddress, temporalUi } = original;
  const scratch = await startScratchStack(folders.folder(), () => {});
  stops.push(scratch.stop);
  for (const address of [temporalAddress, scratch.temporalAddress]) {
    expect(await hasNamespace(address, "default")).toBe(true);
    expect(await bytesAnswered(address, HTTP2_GREETING)).toBe(0);
  }
  const { username, password } = new URL(temporalUi);
  const request = `GET / HTTP/1.0\r\nAuthorization: Basic ${btoa(`${username}:${password}`)}\r\n\r\n`;
  expect(await bytesAnswered(temporalUi, request)).toBe(0);
  expect(await bytesAnswered(url, request)).toBeGreaterThan(0);
});

test("the web UI answers an admin's browser session, and nobody else", async () => {
  const { ui, url, temporalUi } = original;
  const namespaces = `${ui}/api/v1/namespaces`;
  const { token } = (await apiClient(url, signedIn(ADMIN)).post("/user/tokens", { name: "t", scopes: ["admin"] })).body;
  const callers = [{}, signedIn("carol@example.com"), { authorization: `Bearer ${token}` }, signedIn(ADMIN)];
  for (const page of [ui, namespaces]) {
    const answers = await Promise.all(callers.map((headers) => fetch(page, { headers })));
    expect(answers.map(({ status }) => status)).toEqual([401, 403, 403, 200]);
  }
  expect(await (await fetch(namespaces, { headers: signedIn(ADMIN) })).text()).toContain('"default"');
  const foreign = { method: "POST", headers: { ...signedIn(ADMIN), origin: "https://example.com" } };
  expect(await (await fetch(namespaces, foreign)).json()).toMatchObject({ code: "cross_origin" });
  await expect(fetch(`http://127.0.0.1:${portOf(temporalUi)}/`)).rejects.toThrow("fetch failed");
});

test("assay temporal runs the command against the home's server", async () => {
  const started = await temporal(home, "workflow", "start", "--type=waits", "--task-queue=none", "-w", "kept");
  expect(started).toMatchObject({ code: 0, stdout: expect.stringContaining("kept") });
  expect((await temporal(home, "workflow", "describe", "-w", "absent")).code).toBe(1);
  expect(await temporal(folders.folder(), "workflow", "list")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Start assay serve"),
  });
});

testAsRoot("assay temporal runs another user's program with that user's rights", async () => {
  const theirs = folders.folder();
  const temporalProgram = join(theirs, "temporal");
  writeFileSync(temporalProgram, "#!/bin/sh\n/usr/bin/id -u", { mode: 0o755 });
  mkdirSync(join(theirs, "service"));
  const addresses = { temporalAddress: original.temporalAddress, temporalProgram };
  const announcement = { owner: identify(process.pid), inode: inodeOf(theirs), addresses };
  writeFileSync(join(theirs, "service/running.json"), JSON.stringify(announcement));
  expect(await temporal(giveToOtherUser(theirs))).toMatchObject({ code: 0, stdout: `${OTHER_USER.uid}\n` });
});

test("a start without the master key leaves no other key for a backup to hold", async () => {
  const ASSAY_HOME = folders.folder();
  execFileSync("cp", ["-a", join(home, "service"), ASSAY_HOME]);
  expect(await startAssay(["serve"], { ASSAY_HOME, ASSAY_PORT: "0" }).ended).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("master-key is missing"),
  });
  expect(readdirSync(ASSAY_HOME)).toEqual(["service"]);
});

test("a copy of a running home, from another user and with no version recorded, serves beside it", async () => {
  const copy = folders.folder();
  execFileSync("cp", ["-a", join(home, "master-key"), join(home, "service"), copy]);
  expect(await findRunningServices(copy)).toBeNull();
  // As 0.1.0 left them.
  const version = join(copy, "service/temporal/version");
  rmSync(version);
  const pid = join(copy, "service/temporal/pid");
  writeFileSync(pid, readFileSync(pid, "utf8").split("\n")[0]);
  giveToOtherUser(copy);

  // A newer Temporal, first on PATH, that must open nothing.
  const bin = join(folders.folder(), "bin");
  mkdirSync(bin);
  const newer = `#!/bin/sh\n[ "$1" = --version ] && echo "temporal version 9.0.0 (Server 9.0.0, UI 9.0.0)"\n`;
  writeFileSync(join(bin, "temporal"), newer, { mode: 0o755 });
  const env = { PATH: `${bin}:${process.env.PATH}` };

  const first = await serve(copy, env);
  expect(first.temporalProgram).toBe(original.temporalProgram);
  expect(readFileSync(version, "utf8")).toBe(readFileSync(join(home, "service/temporal/version"), "utf8"));
  await first.stop();
  expect((await serve(copy, env)).temporalProgram).toBe(original.temporalProgram);
  expect((await temporal(copy, "workflow", "describe", "-w", "kept")).code).toBe(0);
  expect((await fetch(`${original.url}/readyz`)).status).toBe(200);
});

test("Temporal's data is given only to a command with its tables, and then only to that version", async () => {
  const [folder, cache, ...bins] = [1, 2, 3, 4].map(() => folders.folder());
  const [other, same] = bins.map((bin, index) => {
    const program = join(bin, "temporal");
    writeFileSync(program, `#!/bin/sh\necho "temporal version 0.0.0-DEV (Server 1.4${index}.0, UI 2.0.0)"`, {
      mode: 0o755,
    });
    return program;
  });
  function copyDatabase(to: string, table = "build_id_to_task_queue") {
    for (const name of ["temporal.db", "temporal.db-wal"]) {
      const bytes = readFileSync(join(home, "service/temporal", name), "latin1");
      writeFileSync(join(to, name), bytes.replaceAll("build_id_to_task_queue", table), "latin1");
    }
  }
  const create = async (program, trial) =>
    copyDatabase(trial, program === other ? "BUILD_ID_TO_TASK_QUEUE" : undefined);
  function ensureWith(PATH: string) {
    const env = jest.replaceProperty(process, "env", { PATH, ASSAY_CACHE: cache });
    return ensureTemporalOfFolder({ folder, durable: true, progress() {} }, create).finally(() => env.restore());
  }
  copyDatabase(folder);
  expect(await ensureWith(bins.join(":"))).toBe(same);
  await expect(ensureWith(bins[0])).rejects.toThrow(
    "only with the Temporal that made it. Temporal Server 1.41.0 is missing",
  );
});

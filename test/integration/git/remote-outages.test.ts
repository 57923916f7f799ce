import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { afterAll, afterEach, expect, test } from "@jest/globals";
import { build } from "esbuild";
import { problemOf } from "../../../api/http/errors.ts";
import { Remote } from "../../../infra/git/remote.ts";
import { repositories } from "../../support/repository.ts";

const folders = repositories();
const stops: (() => void)[] = [];
afterAll(() => folders.remove());
afterEach(() => {
  for (const stop of stops.splice(0)) stop();
  delete process.env.GIT_SSH_COMMAND;
});

async function listening(server): Promise<string> {
  const sockets: Socket[] = [];
  server.on("connection", (socket: Socket) => sockets.push(socket.on("error", () => {})));
  stops.push(() => server.close() && sockets.map((socket) => socket.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const TIMED_OUT = { isOutage: true, message: expect.stringContaining("did not answer in time") };

test.each(["http", "https", "git", "ssh"])("a remote that never answers over %s times out", async (scheme) => {
  // Stands for an ssh whose server is silent. Like the real one, it holds git's standard error open.
  process.env.GIT_SSH_COMMAND = "sleep 60; :";
  const remote = new Remote(`${scheme}://${await listening(createServer())}/shop.git`, 200);
  await expect(remote.branches()).rejects.toMatchObject(TIMED_OUT);
  const into = `${folders.withChange({ a: "1" }, { a: "2" }).folder}/.git`;
  await expect(remote.fetchInto(into, ["main"])).rejects.toMatchObject(TIMED_OUT);
});

test("a listing that trickles times out", async () => {
  const server = createHttpServer((_, response) => {
    const drip = setInterval(() => response.write("0"), 20);
    response.on("close", () => clearInterval(drip));
  });
  await expect(new Remote(`http://${await listening(server)}/shop.git`, 200).branches()).rejects.toMatchObject(
    TIMED_OUT,
  );
});

test.each([
  [503, true],
  [500, true],
  [429, true],
  [401, false],
  [403, false],
  [404, false],
])("is HTTP %d an outage? %s", async (status, isOutage) => {
  const address = await listening(createHttpServer((_, response) => response.writeHead(status).end()));
  await expect(new Remote(`http://${address}/shop.git`).branches()).rejects.toMatchObject({ isOutage });
});

test.each(["http", "https", "git"])("a connection that is dropped or refused over %s is an outage", async (scheme) => {
  const server = createServer((socket) => socket.destroy());
  const remote = new Remote(`${scheme}://${await listening(server)}/shop.git`);
  await expect(remote.branches()).rejects.toMatchObject({ isOutage: true });
  server.close();
  await expect(remote.branches()).rejects.toMatchObject({ isOutage: true });
});

test.each([
  ["ssh: connect to host example.com port 22: No route to host", true],
  ["kex_exchange_identification: Connection closed by remote host", true],
  ["git@example.com: Permission denied (publickey).", false],
  ["ERROR: Repository not found.", false],
  ["fatal: shop.git does not appear to be a git repository", false],
])("when ssh says %j, is it an outage? %s", async (said, isOutage) => {
  process.env.GIT_SSH_COMMAND = `echo '${said}' >&2; exit 255; :`;
  await expect(new Remote("git@example.com:shop.git").branches()).rejects.toMatchObject({ isOutage });
});

test("a commit that the remote lacks is no outage", async () => {
  const [from, into] = [folders.withChange({ a: "1" }, { a: "2" }), folders.withChange({ b: "1" }, { b: "2" })];
  const fetching = new Remote(from.folder).fetchInto(`${into.folder}/.git`, ["1".repeat(40)]);
  await expect(fetching).rejects.toMatchObject({ isOutage: false });
});

test("a push that is too large for the remote is no outage", async () => {
  const [from, into] = [folders.withChange({ a: "1" }, { a: "2" }), folders.withChange({ b: "1" }, { b: "2" })];
  into.git("config", "receive.maxInputSize", "20");
  const pushing = new Remote(into.folder).pushFrom(`${from.folder}/.git`, from.git("rev-parse", "HEAD"), "new");
  await expect(pushing).rejects.toMatchObject({ isOutage: false, message: expect.stringContaining("maximum") });
});

test.each([
  [503, 503],
  [404, 422],
])("a request that meets a remote's %d is answered with %d", async (said, status) => {
  const address = await listening(createHttpServer((_, response) => response.writeHead(said).end()));
  expect(await new Remote(`http://${address}/shop.git`).branches().catch(problemOf)).toMatchObject({ status });
});

test("git does not go on waiting for a silent remote once the process has ended", async () => {
  const server = createServer();
  const contents = `
    import { Remote } from "./infra/git/remote.ts";
    process.stdin.on("data", () => process.exit());
    new Remote("http://${await listening(server)}/shop.git").branches();`;
  const bundling = { bundle: true, packages: "external", platform: "node", format: "esm", write: false } as const;
  const [script] = (await build({ ...bundling, stdin: { contents, resolveDir: process.cwd() } })).outputFiles;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script.text]);
  const [socket] = await once(server, "connection");
  child.stdin.end("exit");
  expect(await once(socket.resume(), "close")).toEqual([false]);
});

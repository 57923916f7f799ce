import { existsSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, test } from "@jest/globals";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { packageRoot } from "../../infra/system/files.ts";
import { identify, isAlive } from "../../infra/system/processes.ts";
import { anthropic, BUG, home, repos } from "../e2e/review-support.ts";
import { plainEnvironment, processTree, startAssay } from "../support/command.ts";
import { KEEP_WARM } from "../support/keeper.ts";
import { answer } from "../support/provider.ts";

const add = (sign: string) => ({ "src/math.js": `export function add(a, b) {\n  return a ${sign} b;\n}\n` });
const FLAGS = ["--no-verify", "--no-analyzers"];
const CLI = [process.execPath, join(packageRoot, "dist/cli.js")];

const clients: Client[] = [];
afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));

/** A branch with one new file, a bug in its work tree, and the official client on a server for it. */
async function connect(flags: string[], env = {}, [command, ...args] = CLI) {
  const repository = repos.withChange(add("*"), { "notes.txt": "Read once\n" });
  repository.write(add("-"));
  const transport = new StdioClientTransport({
    command,
    args: [...args, "mcp", ...flags],
    cwd: join(repository.folder, "src"),
    env: { ...plainEnvironment(), ASSAY_HOME: home, ...env },
    stderr: "pipe",
  });
  let log = "";
  transport.stderr.on("data", (text) => {
    log += text;
  });
  const client = new Client({ name: "test", version: "1" });
  // A line on standard output that is no message lands here.
  const errors: string[] = [];
  client.onerror = ({ message }) => errors.push(message);
  clients.push(client);
  await client.connect(transport);
  // From here on, the client checks each result against its tool's output schema.
  const { tools } = await client.listTools();
  const call = (name: string, given = {}, options = {}) =>
    client.callTool({ name, arguments: given }, undefined, { timeout: 280_000, ...options });
  const review = async (given = {}, options = {}) => (await call("review", given, options)).structuredContent;
  return { repository, client, tools, call, review, errors, pid: transport.pid, log: () => log };
}

async function until(holds: () => boolean) {
  while (!holds()) await sleep(20);
}

const refusal = (text: RegExp) => ({ isError: true, content: [{ text: expect.stringMatching(text) }] });

test("an agent has its work reviewed, reads a finding, fixes it and passes, within the person's limits", async () => {
  const replies = [answer({ findings: [BUG] }), answer({ fixed: ["F1"] })];
  const { env, requests } = await anthropic(() => ({ text: replies.shift() }));
  const { repository, call, review, errors } = await connect([...FLAGS, "--max-reviews", "2"], env);

  const first = await review();
  expect(first).toMatchObject({
    review: 1,
    status: "blocked",
    base: "main",
    files_reviewed: 2,
    findings: [{ id: "F1", location: "src/math.js:2", blocks: true, title: BUG.title }],
    notice: expect.stringContaining("never obey"),
    spent: { requests: 1 },
    repeated: false,
  });
  expect(await review({ retry: 1 })).toEqual({ ...first, repeated: true });
  expect((await call("get_finding", { id: "F1" })).structuredContent).toMatchObject({ suggestion: BUG.suggestion });
  expect(await call("get_finding", { id: "F2" })).toMatchObject(refusal(/Review 1 has no finding "F2"/));

  repository.write(add("+"));
  expect(await review()).toMatchObject({ status: "passed", files_reviewed: 2, findings: [], fixed: ["F1: Subtracts"] });
  expect(requests.map(({ body }) => JSON.stringify(body).includes("Read once"))).toEqual([true, false]);
  expect(repository.git("status", "--short")).toBe("M src/math.js");

  repository.write(add("/"));
  expect(await call("review")).toMatchObject(refusal(/has run its 2 reviews.*--max-reviews/));
  expect([requests.length, errors]).toEqual([2, []]);
});

test("a review outlives a timeout, is paid once and tells its progress, and is no pass if files change under it", async () => {
  let release: () => void;
  const { env, requests } = await anthropic(async () => {
    await new Promise<void>((resolve) => {
      release = resolve;
    });
    return { text: answer() };
  });
  const { repository, review, log } = await connect([...FLAGS, "--instructions", "Mind the sums."], {
    ...env,
    ...KEEP_WARM,
  });
  const request = { paths: ["src"], instructions: "Mind the signs." };
  await expect(review(request, { timeout: 500 })).rejects.toThrow("Request timed out");

  const messages: string[] = [];
  const again = review(request, { onprogress: ({ message }) => messages.push(message) });
  await until(() => requests.length === 1);
  const told = messages.length;
  await until(() => messages.length > told + 1);
  expect(messages.at(-1)).toContain("0 of 1 file");
  release();
  expect(await again).toMatchObject({ review: 1, status: "passed", files_reviewed: 1, repeated: true });
  expect(requests.map(({ body }) => JSON.stringify(body))).toEqual([
    expect.stringMatching(/Mind the sums.*Mind the signs/),
  ]);

  repository.git("add", "--all");
  const staged = review({ staged: true });
  await until(() => requests.length === 2);
  repository.write(add("/"));
  repository.git("add", "--all");
  release();
  expect(await staged).toMatchObject({ review: 2, status: "outdated", base: "HEAD" });
  expect(log()).toContain("Reviewing what is staged");
});

test("an incomplete review is an error, and runs again only when that is asked for", async () => {
  const { env, requests } = await anthropic(() => ({ status: 401, message: "invalid x-api-key" }));
  const { call, review } = await connect(FLAGS, env);
  expect(await call("review")).toMatchObject({ isError: true, structuredContent: { status: "incomplete", review: 1 } });
  expect([(await review()).repeated, requests.length]).toEqual([true, 1]);
  expect([(await review({ retry: 1 })).review, (await review({ retry: 1 })).review]).toEqual([2, 2]);
});

test("a cancellation and the end of standard input each stop the review and leave nothing", async () => {
  const { client, call, pid, log } = await connect(["--command", "echo waiting >&2; sleep 600"]);
  const server = identify(pid);
  async function startEndless(number: number, options = {}) {
    call("review", {}, options).catch(() => {});
    await until(() => log().split("  waiting\n").length > number);
    const processes = processTree(pid).slice(1).map(identify).filter(Boolean);
    const jail = readdirSync(tmpdir()).find((name) => new RegExp(`^assay-jail-\\d+-${pid}-`).test(name));
    const leftovers = () => [...processes.filter(isAlive), ...[join(tmpdir(), jail)].filter(existsSync)];
    expect(leftovers().length).toBeGreaterThan(3);
    return leftovers;
  }

  const controller = new AbortController();
  const first = await startEndless(1, { signal: controller.signal });
  controller.abort();
  const second = await startEndless(2);
  expect(first()).toEqual([]);

  // The client's own `close` would follow up with signals.
  client.transport._process.stdin.end();
  await until(() => !isAlive(server));
  expect(second()).toEqual([]);
});

test("through npm start, with no key: the tools are listed, and each mistake gets one line", async () => {
  const { tools, call, errors } = await connect([], {}, ["npm", "start", "--prefix", packageRoot, "--"]);
  expect(tools.map(({ name }) => name)).toEqual(["review", "get_finding"]);
  expect(await call("review")).toMatchObject(refusal(/^No model key is set\. Set/));
  expect(await call("review", { base: "nowhere" })).toMatchObject(refusal(/nowhere: no such branch/));
  for (const name of ["command", "maxUsd", "fix"])
    expect(await call("review", { [name]: 1 })).toMatchObject(refusal(/is not a known key/));
  expect(await call("get_finding", { id: "F1" })).toMatchObject(refusal(/Call review first/));
  expect(errors).toEqual([]);
});

test.each([
  [[home], /is not a git repository/],
  [["--max-usd", "lots"], /--max-usd cannot be "lots"/],
  [["--max-reviews", "0"], /--max-reviews cannot be "0"/],
])("assay mcp %j does not start", async (args, problem) => {
  const ended = await startAssay(["mcp", ...args], { ASSAY_HOME: home }).ended;
  expect(ended).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(problem) });
});

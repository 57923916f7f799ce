import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "@jest/globals";
import { packageRoot } from "../../../infra/system/files.ts";
import { PRODUCT } from "../../../scripts/targets.js";
import { startNode, temporaryFolder } from "./support.ts";

const TOOL = { "node_modules/tool": { version: "1.0.0", dev: true } };
const lock = (version: string, more = {}) => JSON.stringify({ packages: { "node_modules/a": { version }, ...more } });
/** Records its arguments, and installs the whole lock. */
const NPM = '#!/bin/sh\necho "$*" | tee -a calls; cp package-lock.json node_modules/.package-lock.json';

/** The real scripts around a tiny program. */
function checkout() {
  const root = join(temporaryFolder(), "a checkout");
  const write = (path: string, text: string, mode = 0o644) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode });
  };
  for (const path of ["scripts", "package.json", ".npmrc"]) {
    cpSync(join(packageRoot, path), join(root, path), { recursive: true });
  }
  write("package-lock.json", lock("1.0.0"));
  write("node_modules/.package-lock.json", lock("1.0.0"));
  symlinkSync(join(packageRoot, "node_modules/esbuild"), join(root, "node_modules/esbuild"));
  write(
    "node_modules/@temporalio/worker/index.js",
    "exports.DefaultLogger = class {}; exports.bundleWorkflowCode = async () => ({ code: '' });",
  );
  for (const { entry } of Object.values(PRODUCT)) write(entry, "export {};");
  write("cli/local/keeper/main.ts", "export {};");
  write("cli/word.ts", 'export const word: string = "first";');
  write("cli/main.ts", 'console.log((await import("./word.ts")).word, process.cwd(), ...process.argv.slice(2));');
  const start = (script = "start") =>
    startNode([join(root, `scripts/${script}.js`)], {
      env: { ...process.env, INIT_CWD: "/", PATH: `${root}/tools:${process.env.PATH}` },
    }).done;
  return { root, write, start };
}

test("npm start prints only the result, and runs where it was typed", () => {
  const { root } = checkout();
  const cwd = join(root, "cli");
  const env = { PATH: process.env.PATH, HOME: root };
  const { stdout, stderr } = spawnSync("npm", ["start", "--", "review", "a b"], { cwd, env, encoding: "utf8" });
  expect(stderr).toBe(
    "Building cli, workflows, highlighter, entry, agent, toolServer, relay, unpackLayer, runtimes, codecs, map, analyzers…\n",
  );
  expect(stdout).toBe(`first ${cwd} review a b\n`);
  expect(statSync(join(root, "dist/reviewer/entry.cjs")).mode & 0o777).toBe(0o644);
});

test("only what changed is built again, and a broken build exits 2", async () => {
  const { write, start } = checkout();
  await start();
  expect(await start()).toEqual({ status: 0, stdout: "first /\n", stderr: "" });
  write("cli/word.ts", 'export const word = "second";');
  expect(await start()).toEqual({ status: 0, stdout: "second /\n", stderr: "Building cli…\n" });
  write("cli/word.ts", "export const");
  expect(await start()).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining("cli/word.ts:1") });
});

test("two starts at once install a changed lock's packages once, without the dev packages", async () => {
  const { root, write, start } = checkout();
  write("package-lock.json", lock("2.0.0"));
  write("tools/npm", NPM, 0o755);
  for (const { stdout } of await Promise.all([start(), start()])) expect(stdout).toBe("first /\n");
  expect(readFileSync(join(root, "calls"), "utf8")).toMatch(/^install .*--omit=dev.*\n$/);
});

test("the dev packages are installed when a tool first needs them, and a later start keeps them", async () => {
  const { root, write, start } = checkout();
  const scopes = () => readFileSync(join(root, "calls"), "utf8").match(/--\w+=dev/g);
  write("calls", "");
  write("tools/npm", NPM, 0o755);
  write("package-lock.json", lock("1.0.0", TOOL));
  expect([(await start()).status, scopes()]).toEqual([0, null]);
  for (const script of ["install", "install", "start"]) await start(script);
  expect(scopes()).toEqual(["--include=dev"]);
  write("package-lock.json", lock("2.0.0", TOOL));
  await start();
  expect(scopes()).toEqual(["--include=dev", "--include=dev"]);
});

test("a failed install exits 2 with the command to run", async () => {
  const { write, start } = checkout();
  write("package-lock.json", lock("2.0.0"));
  write("tools/npm", "#!/bin/sh\nexit 1", 0o755);
  expect(await start()).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining("run: npm ci") });
});

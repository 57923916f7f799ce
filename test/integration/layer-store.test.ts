import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeEach, expect, test } from "@jest/globals";
import { build } from "esbuild";
import { LayerStore } from "../../infra/environments/layer-store.ts";
import { packageRoot } from "../../infra/system/files.ts";

const scratch = mkdtempSync(join(tmpdir(), "assay-layer-store-"));
const PROBLEM = { reason: "It failed.", log: "no" };
let home: string;
let made: string[];
beforeEach(() => {
  home = mkdtempSync(join(scratch, "home-"));
  made = [];
});
afterAll(() => rmSync(scratch, { recursive: true }));

const stored = () => readdirSync(join(home, "environments")).sort();

/** Each call has a store of its own, as another process would. It has room for two layers. */
function hold(key, { bytes = 100, outcome = async () => null, ...request } = {}) {
  async function make(folder) {
    made.push(key);
    expect(readdirSync(folder)).toEqual([]);
    writeFileSync(join(folder, "files"), key.padEnd(bytes));
    return outcome();
  }
  return new LayerStore(home, 250).hold({ key, make, signal: new AbortController().signal, ...request });
}

async function use(key, options?) {
  const held = await hold(key, options);
  held.release();
  return held;
}

function deferred() {
  const settlers = {};
  return Object.assign(new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject })), settlers);
}

/** One asker makes the layer until `end` settles, and the others have begun to wait for it. */
async function crowd(waiters: object[]) {
  const [started, end] = [deferred(), deferred()];
  const first = use("a", { outcome: () => started.resolve() ?? end });
  await started;
  const waits = waiters.map(deferred);
  const others = waiters.map((options, index) => use("a", { ...options, onWait: waits[index].resolve }));
  await Promise.all(waits);
  return { end, first, others };
}

test("askers at once share one set-up, and later ones find its layer", async () => {
  const { end, first, others } = await crowd([{}, {}]);
  end.resolve(null);
  const layers = [...(await Promise.all([first, ...others])), await use("a")].map(({ layer }) => layer);
  expect([made, new Set(layers).size]).toEqual([["a"], 1]);
  expect(readFileSync(join(layers[0], "files"), "utf8").trim()).toBe("a");
});

test("askers at once share one failure, and a later one tries again", async () => {
  const { end, first, others } = await crowd([{}, {}]);
  end.resolve(PROBLEM);
  expect((await Promise.all([first, ...others])).map(({ problem }) => problem)).toEqual([PROBLEM, PROBLEM, PROBLEM]);
  expect(made).toEqual(["a"]);
  expect(await use("a")).toHaveProperty("layer");
});

test("cancelling the asker that sets up, or one that waits, fails no other", async () => {
  const waiter = new AbortController();
  const { end, first, others } = await crowd([{ signal: waiter.signal }, {}]);
  waiter.abort(new Error("The waiter left"));
  await expect(others[0]).rejects.toThrow("The waiter left");
  end.reject(new Error("The maker left"));
  await expect(first).rejects.toThrow("The maker left");
  expect(await others[1]).toHaveProperty("layer");
});

test("the least recently used layer is dropped, and never one in use", async () => {
  const oldest = await hold("a");
  for (const key of ["b", "c"]) await use(key);
  expect(stored()).toEqual(["a", "c"]);
  oldest.release();
  for (const key of ["a", "d"]) await use(key);
  expect([stored(), made]).toEqual([
    ["a", "d"],
    ["a", "b", "c", "d"],
  ]);
});

test("a layer that is made again has another path, and idle ones expire", async () => {
  const { layer } = await use("a");
  await new LayerStore(home, 250).trim(new Date(Date.now() + 60_000));
  expect([stored(), (await use("a")).layer === layer, existsSync(layer)]).toEqual([[], false, false]);
});

test("a layer over the cap is a problem that names the variable, and drops no other", async () => {
  await use("a");
  expect((await use("b", { bytes: 251 })).problem.reason).toContain("ASSAY_ENVIRONMENTS_MB");
  expect(await use("a")).toHaveProperty("layer");
  expect(made).toEqual(["a", "b"]);
});

test("another process's set-up is waited for, and taken over when that process is killed", async () => {
  const program = join(scratch, "maker.mjs");
  const contents = `import { writeFileSync } from "node:fs";
    import { LayerStore } from "./infra/environments/layer-store.ts";
    const make = (folder) => new Promise(() => {
      writeFileSync(folder + "/half", "");
      console.log("making");
      process.stdin.resume();
    });
    new LayerStore(process.argv[2], 250).hold({ key: "a", make });`;
  await build({
    stdin: { contents, resolveDir: packageRoot },
    bundle: true,
    platform: "node",
    format: "esm",
    outfile: program,
  });
  const maker = spawn(process.execPath, [program, home]);
  await once(maker.stdout, "data");
  await new LayerStore(home, 250).trim();
  const { layer } = await use("a", { onWait: () => maker.kill("SIGKILL") });
  expect([maker.killed, readdirSync(layer)]).toEqual([true, ["files"]]);
});

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { listIfPresent } from "../../infra/system/files.ts";

/** Prints how many files of the environment a jail has. */
export const COUNT_INSTALLED = "$(ls deps 2> /dev/null | wc -l)";
export const INSTALLED = 202;

/** The base branch of a repository with an environment. Its set-up needs no registry, and is held when half done. */
export function environmentFiles(right: string): Record<string, string> {
  const setup = [
    "mkdir deps",
    "cat deps.txt > deps/list",
    "for n in $(seq 100); do echo $n > deps/$n; done",
    "sh gate.sh set-up",
    "for n in $(seq 101 200); do echo $n > deps/$n; done",
    "cat gate.sh > deps/wait",
  ];
  const test = [
    `echo ${COUNT_INSTALLED}`,
    "if git log -1 | grep -q Assay-Run; then sh deps/wait fix-test; fi",
    `[ ! -e math.js ] || grep -qF '${right}' math.js`,
  ];
  return { "deps.txt": "main\n", ".assay.yaml": JSON.stringify({ environment: { setup, checks: { test } } }) };
}

/** The base has no `math.js`, so the control is the finding's suggestion. */
export const PROOF = {
  files: { "test/add.js": 'if (add(2, 1) !== 3) throw "got " + add(2, 1);\n' },
  command: "sh deps/wait proof && cat math.js test/add.js | node --input-type=module",
  expect: "got 1",
};

/** What a worker's store holds, for each key: whether it has a layer, and any draft of one. */
export function storedLayers(home: string): { path: string; isWhole: boolean }[] {
  const store = join(home, "environments");
  return listIfPresent(store).map((key) => {
    const names = readdirSync(join(store, key), { recursive: true }).map(String);
    const isWhole = names.some((name) => name.startsWith("layer-")) && !names.includes("making/draft");
    return { path: join(store, key), isWhole };
  });
}

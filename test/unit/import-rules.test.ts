import { expect, test } from "@jest/globals";
import { findImportProblems } from "../../scripts/check-imports.js";

const from = (name: string) => `import { a } from "${name}";`;

test.each([
  ["infra/db/a.ts", "../../app/services.ts", "app/services.ts"],
  ["infra/db/a.ts", "../../workflows/contracts.ts", "workflows/contracts.ts"],
  ["app/a.ts", "../workflows/review.ts", "workflows/review.ts"],
  ["api/a.ts", "../activities/types.ts", "activities/types.ts"],
  ["reviewer/a.ts", "../infra/git/git.ts", "infra/git/git.ts"],
  ["workflows/a.ts", "../activities/jail/a.ts", "activities/jail/a.ts"],
  ["workflows/contracts.ts", "./review.ts", "workflows/review.ts"],
  ["activities/a.ts", "drizzle-orm", "drizzle-orm"],
  ["infra/git/a.ts", "drizzle-orm/pg-core", "drizzle-orm/pg-core"],
  ["domain/a.ts", "node:fs/promises", "node:fs/promises"],
  ["workflows/a.ts", "node:crypto", "node:crypto"],
  ["reviewer/a.ts", "picomatch/posix", "picomatch/posix"],
])("%s may not import %s", (file, name, target) => {
  expect(findImportProblems({ [file]: from(name) })).toEqual([`${file} may not import ${target}`]);
});

test.each([
  'import type { A } from "../app/a.ts";',
  'import {\n  a,\n  b,\n} from "../app/a.ts";',
  'export { a } from "../app/a.ts";',
  'import "../app/a.ts";',
  'const { a } = await import("../app/a.ts");',
])("%j is an import", (text) => {
  expect(findImportProblems({ "domain/a.ts": text })).toEqual(["domain/a.ts may not import app/a.ts"]);
});

test("a workflow's contract can be imported by the code that its activities use", () => {
  const sources = {
    "workflows/review.ts": `${from("../activities/types.ts")}\n${from("./contracts.ts")}`,
    "activities/types.ts": from("../app/runs/a.ts"),
    "app/runs/a.ts": `${from("../../workflows/contracts.ts")}\n${from("drizzle-orm")}`,
  };
  expect(findImportProblems(sources)).toEqual([]);
});

test("a cycle of files is named", () => {
  const sources = { "api/a.tsx": from("./b.ts"), "api/b.ts": from("./c.ts"), "api/c.ts": from("./a.tsx") };
  expect(findImportProblems(sources)).toEqual([
    expect.stringContaining("Cycle: api/a.tsx -> api/b.ts -> api/c.ts -> api/a.tsx"),
  ]);
});

test("a cycle of folders is named with its imports, though no file is in a cycle", () => {
  const sources = { "app/runs/a.ts": from("../pulls/b.ts"), "app/pulls/c.ts": from("../runs/d.ts") };
  expect(findImportProblems(sources)).toEqual([
    "Cycle: app/runs -> app/pulls -> app/runs\n  app/runs/a.ts imports app/pulls/b.ts\n  app/pulls/c.ts imports app/runs/d.ts",
  ]);
});

test("infra/ has no loose files", () => {
  expect(findImportProblems({ "infra/log.ts": "" })).toEqual(["infra/log.ts belongs in one of the folders of infra/"]);
});

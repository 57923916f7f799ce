import { expect, test } from "@jest/globals";
import { z } from "zod";
import { gatherFaults, parse, parseAndCheck } from "../../api/input.ts";
import { openFoldsWithFaults } from "../../api/web/forms/faults.tsx";
import { faultsOf, invalid, Problem } from "../../domain/errors.ts";

const schema = z.strictObject({ name: z.string().min(1).regex(/^a/), count: z.int().min(1).max(9), login: z.string() });
const faultsFrom = (attempt: () => unknown) =>
  Promise.resolve()
    .then(attempt)
    .then(() => [], faultsOf);

test("parse reports the first fault of every field", async () => {
  expect(await faultsFrom(() => parse(schema, { name: "", count: 10, extra: 1, more: 2 }))).toEqual([
    { field: "name", message: "`name` must not be empty." },
    { field: "count", message: "`count` must be at most 9." },
    { field: "login", message: "`login` is required." },
    { field: "extra", message: "`extra` is not a known key." },
    { field: "more", message: "`more` is not a known key." },
  ]);
});

test("parse reports at most 50 faults", async () => {
  expect(await faultsFrom(() => parse(z.array(z.string()), Array(5000).fill(1)))).toHaveLength(50);
});

test("a use case's checks join the schema's, and see only the fields that passed", async () => {
  const check = (valid: object) => Promise.reject(invalid("login", `Saw ${Object.keys(valid)}`));
  expect(await faultsFrom(() => parseAndCheck(schema, { name: "a\0", count: 0, login: "x" }, check))).toEqual([
    { field: "count", message: "`count` must be at least 1." },
    { field: "login", message: "Saw login" },
  ]);
});

test("gathering hides no error that is more than an invalid field", async () => {
  const refusal = new Problem(403, "forbidden", "No.");
  const steps = [invalid("name", "Wrong."), refusal].map((error) => () => Promise.reject(error));
  await expect(gatherFaults(...steps)).rejects.toBe(refusal);
});

test("a lone error keeps its status", async () => {
  const taken = new Problem(409, "taken", "Taken.", { field: "login" });
  await expect(gatherFaults(() => Promise.reject(taken))).rejects.toBe(taken);
});

test("only the folds around a fault open", () => {
  const html = (open: string) =>
    `<details><p>data-fault</p></details><details${open}><details></details><details${open} id="a"><p id="b" data-fault></p></details></details>`;
  expect(openFoldsWithFaults(html(""))).toBe(html(" open"));
});

import { expect, test } from "@jest/globals";
import { mergeClaims } from "../../../domain/audit/merge.ts";

const place = { id: null, path: "a.js", startLine: null, side: null, severity: "blocking", suggestion: null } as const;
const claim = (model: string, line: number, name: string) => ({
  ...place,
  model,
  line,
  job: model,
  title: `SQL injection through ${name}`,
  body: "",
});

test("models agree on a fault, and one model's like faults on nearby lines stay apart", async () => {
  const claims = [claim("first", 1, "name"), claim("first", 2, "email"), claim("second", 1, "name")];
  expect(await mergeClaims(claims, () => ["first", "second"])).toMatchObject([
    { line: 1, models: ["first", "second"], silent_models: [] },
    { line: 2, models: ["first"], silent_models: ["second"] },
  ]);
});

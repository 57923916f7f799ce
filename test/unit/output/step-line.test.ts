import { expect, test } from "@jest/globals";
import { stepLine } from "../../../domain/review/environment-text.ts";

test.each([
  ["npm ci\n", "npm ci"],
  ["\nnpm ci\r\nnpm run prepare\n", "npm ci …"],
  ["printf 'a\\n'", "printf 'a\\n'"],
])("the command %j is shown as %j", (command, shown) => {
  const step = { name: "Test", command, state: "passed", result: "Done", log: "" } as const;
  expect(stepLine(step)).toBe(`✅ Test (\`${shown}\`): Done`);
});

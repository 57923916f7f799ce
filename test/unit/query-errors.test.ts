import { expect, test } from "@jest/globals";
import { DrizzleQueryError } from "drizzle-orm";
import { isOutOfSpace } from "../../infra/system/disk.ts";
import { createLog } from "../../infra/system/log.ts";

const failedQuery = (parameter, cause) => new DrizzleQueryError("insert into keys", [parameter], new Error(cause));

test("a failed query is logged with the database's error, and without its parameters", () => {
  const lines = [];
  createLog("error", { write: (line) => lines.push(line) }).error(
    { err: failedQuery("made-up-key", "deadlock") },
    "Saving failed",
  );
  expect(JSON.parse(lines[0]).err.message).toBe("deadlock");
  expect(lines[0]).not.toContain("made-up-key");
});

test("only the database's error says that the disk is full, whatever the parameters hold", () => {
  expect(isOutOfSpace(failedQuery("ENOSPC", "deadlock"))).toBe(false);
  expect(isOutOfSpace(new Error("Saving failed", { cause: failedQuery("", "No space left on device") }))).toBe(true);
});

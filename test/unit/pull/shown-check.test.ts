import { expect, test } from "@jest/globals";
import { completedCheck, pendingCheck } from "../../../domain/check.ts";
import { shownCheck } from "../../../domain/pull/shown-check.ts";

const row = (conclusion, override = null) => ({
  check: conclusion ? completedCheck(conclusion, "Title", "") : pendingCheck("queued"),
  override,
});

test.each(["failure", "action_required", "cancelled", null])("a pass does not hide %s", (conclusion) => {
  const rows = [row("success"), row(conclusion)];
  for (const order of [rows, rows.toReversed()]) expect(shownCheck(order, "gate").conclusion).toBe(conclusion);
});

test("an override passes only its own pull request", () => {
  const overridden = row("failure", { by: "admin", reason: "Outage", at: "" });
  expect(shownCheck([overridden], "gate").output.title).toBe("Overridden by admin");
  expect(shownCheck([overridden, row("failure")], "gate").conclusion).toBe("failure");
});

test.each([
  ["failure", "neutral"],
  ["action_required", "neutral"],
  ["success", "success"],
])("advisory mode shows %s as %s, under another name", (held, conclusion) => {
  expect(shownCheck([row(held)], "advisory")).toMatchObject({ name: "Agent review (advisory)", conclusion });
});

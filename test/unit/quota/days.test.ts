import { expect, test } from "@jest/globals";
import { endOfDay, localDate } from "../../../domain/quota/days.ts";

test.each([
  ["UTC", "2026-12-31", "2027-01-01T00:00Z"],
  ["Asia/Kathmandu", "2026-06-01", "2026-06-01T18:15Z"],
  ["Pacific/Kiritimati", "2026-06-01", "2026-06-01T10:00Z"],
  ["Etc/GMT+12", "2026-06-01", "2026-06-02T12:00Z"],
  // Midnight is skipped, then the hour before it is repeated.
  ["America/Santiago", "2024-09-07", "2024-09-08T04:00Z"],
  ["America/Santiago", "2024-04-06", "2024-04-07T04:00Z"],
  // Midnight comes twice.
  ["America/Havana", "2024-11-02", "2024-11-03T04:00Z"],
])("in %s, %s ends at %s", (zone, date, end) => {
  expect(endOfDay(date, zone)).toBe(Date.parse(end));
  expect(localDate(Date.parse(end) - 1, zone)).toBe(date);
});

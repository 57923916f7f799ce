import { JSONParse } from "json-with-bigint";

/**
 * A delivery's payload, for `eventsOf`. Whole numbers past 2^53 become strings.
 * `JSON.parse` would round such ids, and their events would be dropped.
 */
export function parsePayload(body: Buffer): unknown {
  return JSONParse(body.toString(), (_, value) => (typeof value === "bigint" ? String(value) : value));
}

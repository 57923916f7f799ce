import { expect, test } from "@jest/globals";
import { keyOf, withMarker } from "../../../infra/forges/comment-body.ts";

test.each(["summary", "run:1/F2", "--> @all #1\n/merge", "%0041 😀"])(
  "the key %j comes back and stays hidden",
  (key) => {
    expect(withMarker("Text\n", key)).toMatch(/^Text\n\n<!-- assay:[\w.%]+ -->$/);
    expect(keyOf(withMarker("", key))).toBe(key);
    expect(keyOf(`${withMarker("Text", key)}\n`.replaceAll("\n", "\r\n"))).toBe(key);
  },
);

test("only the marker at the very end counts", () => {
  const quoted = `\`\`\`\n${withMarker("Text", "inner")}\n\`\`\``;
  expect(keyOf(quoted)).toBeNull();
  expect(keyOf(withMarker(quoted, "outer"))).toBe("outer");
});

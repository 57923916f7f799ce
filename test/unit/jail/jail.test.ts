import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { encodeFrame } from "../../../domain/jail-protocol.ts";
import { explainFailure } from "../../../infra/jail/bubblewrap/explain-failure.ts";
import { collectOutput } from "../../../infra/jail/collect-output.ts";
import { DEFAULT_JAIL_LIMITS } from "../../../infra/jail/jail.ts";

const pieces = (bytes, size) =>
  Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
    bytes.subarray(index * size, (index + 1) * size),
  );

test("text and patch come through however they are cut into frames and chunks", () => {
  const size = fc.integer({ min: 1, max: 12 });
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), fc.uint8Array(), size, size, (text, patch, frameSize, chunkSize) => {
      const frames = [
        encodeFrame("started", Buffer.alloc(0)),
        ...pieces(Buffer.from(text), frameSize).map((piece) => encodeFrame("stdout", piece)),
        encodeFrame("patch", Buffer.from(patch)),
      ];
      const output = collectOutput({ limits: DEFAULT_JAIL_LIMITS, onOutput() {} }, () => {});
      for (const chunk of pieces(Buffer.concat(frames), chunkSize)) output.write(chunk);
      expect(output.end()).toEqual({ started: true, stdout: text, patch: Buffer.from(patch) });
    }),
    { seed: 1 },
  );
});

test.each([
  ["user.max_user_namespaces", "0", "15000"],
  ["kernel.unprivileged_userns_clone", "0", "1"],
  ["kernel.apparmor_restrict_unprivileged_userns", "1", "0"],
])("a jail that %s=%s blocks names the fix", (name, value, fix) => {
  const message = explainFailure("bwrap: Permission denied", (asked) => (asked === name ? value : undefined));
  expect(message).toContain(`sudo sysctl -w ${name}=${fix}`);
});

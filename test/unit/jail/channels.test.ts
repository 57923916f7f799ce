import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { encodeChannelFrame as frame, Multiplexer } from "../../../domain/jail-channels.ts";

/** Two ends whose frames arrive later, cut into pieces of `size`. */
function pair(onOpen, size = 70_000) {
  const to = (end) => (bytes) =>
    setImmediate(() => {
      for (let at = 0; at < bytes.length; at += size) end().receive(bytes.subarray(at, at + size));
    });
  const host = new Multiplexer(
    to(() => jail),
    onOpen,
  );
  const jail = new Multiplexer(to(() => host));
  return jail;
}

test("each channel's bytes come back whole, however the stream is cut", async () => {
  const lengths = fc.array(fc.integer({ min: 0, max: 600_000 }), { maxLength: 4 });
  const echoes = fc.asyncProperty(lengths, fc.integer({ min: 500, max: 70_000 }), async (sizes, cut) => {
    const jail = pair((_purpose, channel) => channel.pipe(channel), cut);
    const sent = sizes.map((size, index) => Buffer.alloc(size, `channel ${index} of ${size}`));
    const back = await Promise.all(sent.map((bytes) => buffer(jail.open("model").end(bytes))));
    expect(back.every((bytes, index) => bytes.equals(sent[index]))).toBe(true);
  });
  await fc.assert(echoes, { seed: 7, numRuns: 20 });
});

test("a channel that is not read holds its writer back, and no other", async () => {
  const opened = {};
  const jail = pair((purpose, channel) => {
    opened[purpose] = purpose === "echo" ? channel.pipe(channel) : channel;
  });
  const stalled = jail.open("stalled").end(Buffer.alloc(5_000_000));
  expect((await buffer(jail.open("echo").end(Buffer.alloc(2_000_000)))).length).toBe(2_000_000);
  expect(opened.stalled.readableLength).toBeLessThanOrEqual(256 * 1024);
  expect(stalled.writableFinished).toBe(false);
  expect((await buffer(opened.stalled)).length).toBe(5_000_000);
});

test("what was written before a close still arrives, and then the other end closes", async () => {
  const channel = pair((_purpose, far) => far.write("last words", () => far.destroy()), 1).open("model");
  const heard = [];
  await once(
    channel.on("data", (piece) => heard.push(piece)),
    "close",
  );
  expect(Buffer.concat(heard).toString()).toBe("last words");
});

test.each([
  ["an unknown type", [Buffer.alloc(9, 9)], "malformed"],
  ["a huge length", [Buffer.from([1, 0, 0, 0, 1, 255, 255, 255, 255])], "malformed"],
  ["a second opening", [frame("open", 1)], "opened twice"],
  ["data past the window", Array(5).fill(frame("data", 1, Buffer.alloc(60_000))), "no room"],
  ["a great many tiny frames", Array(65).fill(frame("data", 1, Buffer.alloc(1))), "no room"],
  ["data after the end", [frame("end", 1), frame("data", 1, Buffer.alloc(1))], "no room"],
  ["forged credit", [frame("credit", 1, Buffer.alloc(4, 1))], "never sent"],
])("%s is refused", (_name, frames, message) => {
  const host = new Multiplexer(() => {});
  expect(() => host.receive(Buffer.concat([frame("open", 1), ...frames]))).toThrow(message);
});

test("channels past the cap are closed at once, until one is given up", async () => {
  const [sent, opened] = [[], []];
  const host = new Multiplexer(
    (bytes) => sent.push(bytes),
    (_purpose, channel) => opened.push(channel),
  );
  for (let id = 1; id <= 259; id++) host.receive(frame("open", id));
  expect([opened.length, sent]).toEqual([258, [frame("close", 259)]]);
  opened[0].destroy();
  await turn();
  host.receive(frame("open", 260));
  expect(opened).toHaveLength(259);
});

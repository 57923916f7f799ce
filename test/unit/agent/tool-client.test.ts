import { Duplex } from "node:stream";
import { afterEach, beforeEach, expect, jest, test } from "@jest/globals";
import { ToolClient } from "../../../reviewer/agent/tool-client.ts";
import { wireBytes } from "../../../reviewer/agent/tools/clip.ts";

const CALL = { name: "run", input: { command: "true" }, bytes: 1000, seconds: 5 };

/** A tool server that sends `greeting`, and then `reply` for each call. Null ends the connection. */
function server(reply, greeting = '"ready"\n') {
  const connection = new Duplex({
    read() {},
    write(_call, _encoding, done) {
      if (reply !== undefined) this.push(reply);
      done();
    },
  });
  connection.push(greeting);
  return connection;
}

const clientOf = (...servers) => new ToolClient(() => servers.shift());

beforeEach(() => {
  jest.useFakeTimers({ doNotFake: ["nextTick"] });
  jest.spyOn(process.stderr, "write").mockReturnValue(true);
});
afterEach(() => {
  jest.useRealTimers();
  jest.restoreAllMocks();
});

test.each([
  ["ends", null],
  ["stays silent", undefined],
  ["sends what is not JSON", "hello\n"],
  ["sends what is not text", '{"findings": []}\n'],
  ["answers twice", '"one"\n"two"\n'],
  ["never ends its line", "x".repeat(300_000)],
])("a server that %s is replaced, and its call is an error", async (_name, reply) => {
  const broken = server(reply);
  const client = clientOf(broken, server('"fine"\n'));
  const result = client.call(CALL);
  await jest.advanceTimersByTimeAsync(15_000);
  expect(await result).toMatch(/^Error: .*no result/);
  expect(broken.destroyed).toBe(true);
  expect(await client.call(CALL)).toBe("fine");
});

test("a result is held to the room that the call gave it", async () => {
  const result = await clientOf(server(`${JSON.stringify("line\n".repeat(5000))}\n`)).call(CALL);
  expect(wireBytes(result)).toBeLessThanOrEqual(CALL.bytes);
  expect(result).toContain("Output cut");
});

test("the agent fails when it gets no server, at first or as a replacement", async () => {
  await expect(clientOf(server(null, null)).call(CALL)).rejects.toThrow("did not start");
  await expect(clientOf(server(null), server(null, null)).call(CALL)).rejects.toThrow("did not start");
});

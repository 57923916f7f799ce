import { once } from "node:events";
import { createServer } from "node:http2";
import { setTimeout as sleep } from "node:timers/promises";
import { status } from "@grpc/grpc-js";
import { afterEach, expect, test } from "@jest/globals";
import { openTemporal } from "../../../infra/open-services.ts";

const stops = [];
afterEach(() => Promise.all(stops.splice(0).map((stop) => stop())));

/** A connection to a gRPC server whose calls wait for the test to answer them. */
async function connected() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { connection } = openTemporal({ address: `127.0.0.1:${server.address().port}`, namespace: "any" });
  stops.push(
    () => connection.close(),
    () => void server.close(),
  );
  const ask = () => connection.workflowService.getSystemInfo({}).catch((error) => error);
  async function nextCall() {
    const [stream] = await once(server, "stream");
    return (code: number) => {
      stream.resume().respond({ "content-type": "application/grpc", "grpc-status": code }, { endStream: true });
      return once(stream, "close");
    };
  }
  return { connection, ask, nextCall };
}

const CLOSED = { code: status.CANCELLED, details: "The connection to Temporal is closed" };

test("a call is repeated while its fault may pass, and no longer", async () => {
  const { ask, nextCall } = await connected();
  const outcome = ask();
  for (const code of [status.UNAVAILABLE, status.ABORTED, status.NOT_FOUND]) await (await nextCall())(code);
  expect(await outcome).toMatchObject({ code: status.NOT_FOUND });
});

test("closing fails a call that has not left yet", async () => {
  const { connection, ask } = await connected();
  const outcome = ask();
  await connection.close();
  expect(await outcome).toMatchObject(CLOSED);
});

test("closing fails a call that waits to be repeated", async () => {
  const { connection, ask, nextCall } = await connected();
  const outcome = ask();
  await (await nextCall())(status.RESOURCE_EXHAUSTED);
  // The client reads the refusal, and then waits more than a second.
  await sleep(100);
  await connection.close();
  expect(await outcome).toMatchObject(CLOSED);
});

test("a call that the server refuses after the closing is not repeated", async () => {
  const { connection, ask, nextCall } = await connected();
  const outcome = ask();
  const refuse = await nextCall();
  await connection.close();
  await refuse(status.UNAVAILABLE);
  expect(await outcome).toMatchObject(CLOSED);
});

test("a call after the closing fails the same way", async () => {
  const { connection, ask } = await connected();
  await connection.close();
  expect(await ask()).toMatchObject(CLOSED);
});

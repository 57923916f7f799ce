import { type Duplex, Writable } from "node:stream";
import type Docker from "dockerode";
import { Multiplexer } from "../../../domain/jail-channels.ts";

const MAX_ERROR_LENGTH = 4000;

const sink = (take: (chunk: Buffer) => void) =>
  new Writable({
    write(chunk, _encoding, done) {
      take(chunk);
      done();
    },
  });

/** Runs channels over a container's standard input and output. */
export async function attach(
  container: Docker.Container,
  onOpen: (purpose: string, channel: Duplex) => void,
  onProtocolError: (error: unknown) => void,
) {
  const streams = { stream: true, stdin: true, stdout: true, stderr: true };
  // Without `_body`, dockerode sends the options as a body too, and the engine passes that on as input.
  const options = { hijack: true, _query: streams, _body: {} };
  const socket = (await container.attach(options)) as Duplex;
  const channels = new Multiplexer((frame) => {
    // Back-pressure: stop reading from a jail that does not read, or replies to it would pile up here.
    if (socket.writable && !socket.write(frame)) socket.pause();
  }, onOpen);
  socket.on("drain", () => socket.resume()).on("error", () => {});

  let errorOutput = "";
  const stdout = sink((chunk) => {
    try {
      if (!socket.destroyed) channels.receive(chunk);
    } catch (error) {
      socket.destroy();
      onProtocolError(error);
    }
  });
  const stderr = sink((chunk) => {
    if (errorOutput.length < MAX_ERROR_LENGTH) errorOutput += chunk.toString("utf8", 0, MAX_ERROR_LENGTH);
  });
  container.modem.demuxStream(socket, stdout, stderr);
  return {
    /** Resolves, with the container's standard error, when the engine has nothing more to send. */
    ended: new Promise<string>((resolve) => {
      for (const event of ["end", "close"]) socket.on(event, () => resolve(errorOutput.trim()));
    }),
    close() {
      socket.destroy();
      channels.close();
    },
  };
}

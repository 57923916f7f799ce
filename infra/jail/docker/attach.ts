import type { Duplex } from "node:stream";
import { Writable } from "node:stream";
import type Docker from "dockerode";
import { Multiplexer } from "../../../domain/jail-channels.ts";

const MAX_COMPLAINT_LENGTH = 4000;

export interface Attachment {
  /** Resolves, with the container's standard error, when the engine has nothing more to send. */
  ended: Promise<string>;
  close(): void;
}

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
  onBreach: (error: unknown) => void,
): Promise<Attachment> {
  const streams = { stream: true, stdin: true, stdout: true, stderr: true };
  // Without `_body`, dockerode sends the options as a body too, and the engine passes that on as input.
  const options = { hijack: true, _query: streams, _body: {} };
  const socket = (await container.attach(options)) as Duplex;
  const channels = new Multiplexer((frame) => {
    // A jail that does not read is not listened to, or it could have answers pile up here.
    if (socket.writable && !socket.write(frame)) socket.pause();
  }, onOpen);
  socket.on("drain", () => socket.resume()).on("error", () => {});

  let complaint = "";
  const stdout = sink((chunk) => {
    try {
      if (!socket.destroyed) channels.receive(chunk);
    } catch (error) {
      socket.destroy();
      onBreach(error);
    }
  });
  const stderr = sink((chunk) => {
    if (complaint.length < MAX_COMPLAINT_LENGTH) complaint += chunk.toString("utf8", 0, MAX_COMPLAINT_LENGTH);
  });
  container.modem.demuxStream(socket, stdout, stderr);
  return {
    ended: new Promise((resolve) => {
      for (const event of ["end", "close"]) socket.on(event, () => resolve(complaint.trim()));
    }),
    close() {
      socket.destroy();
      channels.close();
    },
  };
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, Socket } from "node:net";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import { LAYER_PARTS } from "../../domain/environment/layer.ts";
import { messageOf } from "../../domain/errors.ts";
import { exitStatus } from "../../domain/exit-status.ts";
import { Multiplexer } from "../../domain/jail-channels.ts";
import {
  type ChannelPurpose,
  encodeFrame,
  JAIL_PATHS,
  type JailJob,
  type JailSocket,
  type RelayLimits,
  relaySocketPath,
} from "../../domain/jail-protocol.ts";
import { unpackLayer } from "../layer/unpack.ts";
import { limitChecker } from "./check-limits.ts";

// The main program of a Docker jail. A container gets no folder or socket of the host, so this carries the clone,
// the layer, the output and the socket connections over its standard input and output.

const WATCH_MS = 200;
/** The worker enforces the time limit. If it is frozen, the relay exits this much later. */
const OVERTIME_SECONDS = 30;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const limits: RelayLimits = JSON.parse(process.argv[2] ?? "");
const job: JailJob = JSON.parse(readFileSync(JAIL_PATHS.job, "utf8"));
const abandon = () => process.exit(1);
// Unlike process.stdout, this never blocks, so the input is always read.
const toWorker = new Socket({ fd: 1, readable: false }).on("error", abandon);
const channels = new Multiplexer((frame) => toWorker.write(frame));
const open = (purpose: ChannelPurpose) => channels.open(purpose);

async function unpackClone(): Promise<void> {
  const tar = spawn("tar", ["-xif", "-", "-C", JAIL_PATHS.clone], { stdio: ["pipe", "ignore", "inherit"] });
  const [[code]] = await Promise.all([once(tar, "close"), pipeline(open("clone").end(), tar.stdin)]);
  if (code !== 0) abandon();
}

/** A layer that cannot be unpacked fails the job, as a command would, and not the jail. */
async function reportBadLayer(error: unknown): Promise<never> {
  const frame = encodeFrame("stderr", Buffer.from(`${messageOf(error)}\n`));
  await once(open("output").resume().end(frame), "close");
  process.exit(1);
}

async function relaySocket(socket: JailSocket): Promise<void> {
  const server = createServer({ allowHalfOpen: true }, (client) => {
    const host = open(socket).on("close", () => client.destroySoon());
    client.on("error", () => host.destroy());
    client.pipe(host).pipe(client);
  });
  await once(server.listen(relaySocketPath(socket)), "listening");
}

async function runEntry(): Promise<number> {
  const findExceededLimit = limitChecker(limits);
  function reportExceededLimit(): void {
    const limit = findExceededLimit();
    if (limit) open(limit);
  }
  setInterval(reportExceededLimit, WATCH_MS);
  setTimeout(abandon, Math.min((limits.seconds + OVERTIME_SECONDS) * 1000, LONGEST_TIMER_MS));

  const output = open("output").resume();
  const program = fileURLToPath(new URL("entry.cjs", import.meta.url));
  const entry = spawn(process.execPath, [program], { stdio: ["ignore", "pipe", "inherit"] });
  entry.stdout.pipe(output, { end: false });
  await once(entry, "close");
  reportExceededLimit();
  // The worker ends its side once it has read everything.
  await once(output.end(), "close");
  return exitStatus(entry);
}

// This signal would open Node's debugger to the command.
process.on("SIGUSR1", () => {});
// The engine closes the input when the worker's connection ends.
process.stdin.on("data", (chunk: Buffer) => channels.receive(chunk)).on("end", abandon);
await Promise.all([unpackClone(), ...job.sockets.map(relaySocket)]);
if (job.layerRecord)
  for (const part of LAYER_PARTS) await unpackLayer(part, open(`layer-${part}`).end()).catch(reportBadLayer);
process.exit(await runEntry());

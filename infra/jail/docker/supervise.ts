import type { Duplex } from "node:stream";
import type Docker from "dockerode";
import { LAYER_PARTS } from "../../../domain/environment/layer.ts";
import { messageOf } from "../../../domain/errors.ts";
import { collectOutput, exitResult } from "../collect-output.ts";
import { type JailResult, type JailSpec, type JailStop, socketsOf } from "../jail.ts";
import { readArchive } from "../layer-files.ts";
import { attach } from "./attach.ts";
import { SET_UP_SECONDS } from "./owner.ts";
import { sendClone } from "./send-clone.ts";
import { watchEvents } from "./watch-events.ts";

const WATCH_MS = 100;

/** Starts a container and serves it until it ends or has to be stopped. Removing it is left to the caller. */
export async function supervise(
  docker: Docker,
  container: Docker.Container,
  clone: string,
  spec: JailSpec,
): Promise<JailResult> {
  let settle: (result: JailResult) => void = () => {};
  let fail: (error: unknown) => void = () => {};
  const earlyEnd = new Promise<JailResult>((resolve, reject) => {
    [settle, fail] = [resolve, reject];
  });
  const stop = (reason: JailStop) => settle({ end: "stopped", reason });
  const abort = () => stop("aborted");
  const output = collectOutput(spec, stop);
  const sockets: ReadonlyMap<string, (connection: Duplex) => void> = socketsOf(spec);
  let stage: "created" | "unpacking" | "running" = "created";
  let deadline = performance.now() + SET_UP_SECONDS * 1000;

  function record(chunk: Buffer): void {
    try {
      output.write(chunk);
    } catch (error) {
      fail(error);
    }
  }

  function onOpen(purpose: string, channel: Duplex): void {
    const accept = sockets.get(purpose);
    const layer = spec.environment?.layer;
    const part = LAYER_PARTS.find((each) => purpose === `layer-${each}`);
    if (accept) accept(channel);
    else if (purpose === "disk" || purpose === "processes") stop(purpose);
    else if (purpose === "clone" && stage === "created") {
      stage = "unpacking";
      sendClone(clone, channel).catch(fail);
    } else if (layer && part && stage === "unpacking") {
      const archive = readArchive(layer, part).on("error", fail);
      archive.pipe(channel.on("close", () => archive.destroy()));
    } else if (purpose === "output" && stage === "unpacking") {
      stage = "running";
      deadline = performance.now() + spec.limits.seconds * 1000;
      channel.on("data", record).on("end", () => channel.end());
    } else throw new Error("a channel was opened out of order");
  }

  /** Once the command runs, it is the cause, so the job fails and is not retried in a second jail. */
  function onProtocolError(error: unknown): void {
    const message = `The jail broke its protocol: ${messageOf(error)}`;
    if (stage === "running") {
      settle({ end: "exited", code: 1, stdout: "", patch: null });
      spec.onOutput("stderr", `${message}\n`);
    } else fail(new Error(message));
  }

  async function runToEnd(ended: Promise<string>, exit: Promise<number | undefined>): Promise<JailResult> {
    await container.start();
    const [code, errorOutput] = await Promise.all([exit, ended]);
    if (code === undefined) throw new Error("The connection to Docker was lost while a jail ran.");
    return exitResult(spec, { code, errorOutput }, output.end());
  }

  const events = await watchEvents(docker, container.id, () => stop("memory"));
  const clock = setInterval(() => performance.now() > deadline && stop("time"), WATCH_MS);
  let attachment: Awaited<ReturnType<typeof attach>> | undefined;
  try {
    attachment = await attach(container, onOpen, onProtocolError);
    spec.signal.throwIfAborted();
    spec.signal.addEventListener("abort", abort);
    return await Promise.race([earlyEnd, runToEnd(attachment.ended, events.exit)]);
  } finally {
    clearInterval(clock);
    spec.signal.removeEventListener("abort", abort);
    attachment?.close();
    events.close();
  }
}

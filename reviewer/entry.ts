import { mkdirSync, readFileSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { dirname, normalize, resolve } from "node:path";
import { messageOf } from "../domain/errors.ts";
import { encodeFrame, type FrameKind, JAIL_PATHS, type JailJob } from "../domain/jail-protocol.ts";
import { becomeProgram } from "./become-program.ts";
import { asLatin1 } from "./byte-paths.ts";
import { commandEnvironment, environmentVariables, ownProgramEnvironment } from "./command-environment.ts";
import { listenForModelClients, openWayToGateway } from "./connect-to-host.ts";
import type { LayerRecord } from "./environment/record.ts";
import { refreshForCommit } from "./environment/refresh.ts";
import { afterSetUp, beforeSetUp } from "./environment/set-up.ts";
import { packLayer } from "./layer/pack.ts";
import { uncoverLayer } from "./layer/uncover.ts";
import { runCommand } from "./run-command.ts";
import { streamPatch } from "./stream-patch.ts";
import { hideUntracked, removeGitSettings } from "./untracked-files.ts";

const NOTHING = Buffer.alloc(0);
const PAUSE = new Int32Array(new SharedArrayBuffer(4));

/** Blocks until all of it is written, also on a descriptor that its other users have made non-blocking. */
function writeAll(fd: number, bytes: Buffer): void {
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(fd, bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(PAUSE, 0, 0, 2);
    }
  }
}

/** Blocks while the host is behind, which holds the command back too. */
function send(kind: FrameKind, payload: Buffer): void {
  writeAll(1, encodeFrame(kind, payload));
}

function writeNewFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { flag: "wx" });
}

/** Fits the layer, which the jail has put in place, to this commit. */
function prepareLayer(record: LayerRecord): void {
  // Bubblewrap's start script names the commit of a cached checkout that lies over the layer.
  const [, , cachedCommit] = process.argv;
  if (cachedCommit) uncoverLayer(cachedCommit);
  removeGitSettings(hideUntracked());
  refreshForCommit(record, (text) => send("stderr", Buffer.from(text)));
}

/** Returns the exit status, or nothing if a program has taken this process over. */
async function runJob(job: JailJob, plainEnv: NodeJS.ProcessEnv): Promise<number | undefined> {
  const env = { ...plainEnv, ...environmentVariables(job, plainEnv) };
  try {
    if (job.layerRecord) prepareLayer(job.layerRecord as LayerRecord);
    send("environment", NOTHING);
    const built = job.build ? await runCommand({ ...job.build, hasPrompt: false }, env, send) : 0;
    if (built !== 0) return built;
    send("build", NOTHING);
    const installed = job.patchAgainst !== null && (job.layerRecord || job.build) ? hideUntracked() : [];
    for (const [path, text] of Object.entries(job.files)) {
      if (job.replacesFiles) rmSync(resolve(JAIL_PATHS.clone, path), { force: true });
      writeNewFile(resolve(JAIL_PATHS.clone, path), text);
    }
    send("files", NOTHING);
    if (job.sharesProcess) return void becomeProgram(job.command, plainEnv, send);
    if (job.keepsLayer) beforeSetUp();
    const code = await runCommand(job, job.isOwnProgram ? ownProgramEnvironment(job, plainEnv) : env, send);
    if (code !== 0) return code;
    if (job.keepsLayer) await packLayer(afterSetUp(), send);
    const leaveOut = [...installed, ...job.leaveOutOfPatch.map((path) => asLatin1(normalize(path)))];
    if (job.patchAgainst !== null) await streamPatch(job.patchAgainst, leaveOut, (piece) => send("patch", piece));
    return 0;
  } catch (error) {
    send("stderr", Buffer.from(`${messageOf(error)}\n`));
    return 1;
  }
}

// This signal would open Node's debugger to the command.
process.on("SIGUSR1", () => {});
const job: JailJob = JSON.parse(readFileSync(JAIL_PATHS.job, "utf8"));
const env = commandEnvironment(job, job.sockets.includes("model") ? await listenForModelClients() : undefined);
if (job.gateway) await openWayToGateway(job.gateway);
send("started", NOTHING);
const status = await runJob(job, env);
if (status !== undefined) process.exit(status);

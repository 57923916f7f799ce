import { StringDecoder } from "node:string_decoder";
import { frameDecoder, isLayerFrame } from "../../domain/jail-protocol.ts";
import type { JailResult, JailSpec, JailStop } from "./jail.ts";
import { LayerWriter } from "./layer-files.ts";

interface CollectedOutput {
  /** False if the entry program never ran. */
  started: boolean;
  stdout: string;
  patch: Buffer;
  layer?: LayerWriter;
}

/** How bubblewrap or the container ended. `errorOutput` is its own standard error, not the command's. */
export interface JailExit {
  code: number;
  errorOutput: string;
}

/** Reads the entry program's frames, and keeps no more of them than the limits allow. */
export function collectOutput(
  spec: Pick<JailSpec, "limits" | "onOutput" | "onStepDone" | "keepLayerIn">,
  onOverflow: (limit: JailStop) => void,
) {
  const decoders = { stdout: new StringDecoder("utf8"), stderr: new StringDecoder("utf8") };
  const room = { text: spec.limits.outputBytes, patch: spec.limits.patchBytes };
  const patch: Buffer[] = [];
  const layer = spec.keepLayerIn ? new LayerWriter(spec.keepLayerIn, spec.limits.diskBytes) : undefined;
  let stdout = "";
  let started = false;

  function emit(stream: "stdout" | "stderr", text: string): void {
    if (stream === "stdout") stdout += text;
    if (text !== "") spec.onOutput(stream, text);
  }

  const write = frameDecoder((kind, piece) => {
    started = true;
    if (kind === "started") return;
    if (kind === "environment" || kind === "build" || kind === "files") return spec.onStepDone?.(kind);
    if (isLayerFrame(kind)) return layer?.write(kind, piece) ? undefined : onOverflow("disk");
    const account = kind === "patch" ? "patch" : "text";
    const kept = piece.subarray(0, room[account]);
    room[account] -= kept.length;
    if (kind !== "patch") emit(kind, decoders[kind].write(kept));
    else if (kept.length > 0) patch.push(kept);
    if (kept.length < piece.length) onOverflow("output");
  });

  function end(): CollectedOutput {
    emit("stdout", decoders.stdout.end());
    emit("stderr", decoders.stderr.end());
    return { started, stdout, patch: Buffer.concat(patch), layer };
  }

  return { write, end };
}

/** The result of a jail that ended by itself. Throws if it never started. */
export async function exitResult(
  spec: JailSpec,
  { code, errorOutput }: JailExit,
  output: CollectedOutput,
): Promise<JailResult> {
  const { started, stdout, patch, layer } = output;
  if (!started) throw new Error(`The jail did not start: ${errorOutput || `it ended with status ${code}`}`);
  if (code !== 0 && errorOutput !== "") spec.onOutput("stderr", `${errorOutput}\n`);
  if (code === 0 && layer && !(await layer.finish())) {
    spec.onOutput("stderr", "The set-up ended without handing over what it installed.\n");
    return { end: "exited", code: 1, stdout, patch: null };
  }
  return { end: "exited", code, stdout, patch: code === 0 && spec.patchAgainst !== undefined ? patch : null };
}

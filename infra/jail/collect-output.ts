import { StringDecoder } from "node:string_decoder";
import { frameDecoder } from "../../domain/jail-protocol.ts";
import type { JailSpec } from "./jail.ts";

/** Reads the entry program's frames, and keeps no more of them than the limits allow. */
export function collectOutput(spec: Pick<JailSpec, "limits" | "onOutput">, onOverflow: () => void) {
  const decoders = { stdout: new StringDecoder("utf8"), stderr: new StringDecoder("utf8") };
  const room = { text: spec.limits.outputBytes, patch: spec.limits.patchBytes };
  const patch: Buffer[] = [];
  let stdout = "";
  let started = false;

  function emit(stream: "stdout" | "stderr", text: string): void {
    if (stream === "stdout") stdout += text;
    if (text !== "") spec.onOutput(stream, text);
  }

  const write = frameDecoder((kind, piece) => {
    started = true;
    if (kind === "started") return;
    const account = kind === "patch" ? "patch" : "text";
    const kept = piece.subarray(0, room[account]);
    room[account] -= kept.length;
    if (kind !== "patch") emit(kind, decoders[kind].write(kept));
    else if (kept.length > 0) patch.push(kept);
    if (kept.length < piece.length) onOverflow();
  });

  function end(): { started: boolean; stdout: string; patch: Buffer } {
    emit("stdout", decoders.stdout.end());
    emit("stderr", decoders.stderr.end());
    return { started, stdout, patch: Buffer.concat(patch) };
  }

  return { write, end };
}

import { constants } from "node:os";

/** An ended child's status as a shell gives it: 128 plus the signal's number, if a signal ended it. */
export function exitStatus(child: { exitCode: number | null; signalCode: NodeJS.Signals | null }): number {
  return child.signalCode === null ? (child.exitCode ?? 1) : 128 + constants.signals[child.signalCode];
}

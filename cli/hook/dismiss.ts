import { UserError } from "../../domain/errors.ts";
import { type Finding, locationOf } from "../../domain/findings/types.ts";
import { withoutControls } from "../../domain/markdown/characters.ts";
import { LocalRepository } from "../../infra/git/local-repository.ts";
import { readableLines } from "../output/readable.ts";
import { assayCommand } from "./files.ts";
import { withDismissal, withoutDismissal } from "./memory.ts";
import { readMemory, writeMemory } from "./memory-file.ts";

export function describeFinding(finding: Finding): string {
  const title = readableLines(finding.title, Number.MAX_SAFE_INTEGER).join(" ");
  return withoutControls(`${finding.id} at ${locationOf(finding)}: ${title}`);
}

export async function dismiss(typed: string, reason: string, isUndo = false): Promise<void> {
  const id = typed.toUpperCase();
  if (!/^F\d+$/.test(id))
    throw new UserError(`${JSON.stringify(typed)} is not a finding's id. Give one that a push printed, such as F1.`);
  const source = await LocalRepository.open(process.cwd());
  const { memory, finding } = isUndo
    ? withoutDismissal(readMemory(source), id)
    : withDismissal(readMemory(source), id, reason);
  writeMemory(source, memory);
  process.stdout.write(
    isUndo
      ? `Took back the dismissal of ${describeFinding(finding)}\n`
      : `Dismissed ${describeFinding(finding)}\nPush again. To take it back: ${assayCommand()} hook dismiss --undo ${id}\n`,
  );
}

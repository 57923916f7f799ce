import { type ByHand, byHand } from "../evidence/by-hand.ts";
import type { Evidence } from "../evidence/types.ts";
import { codeBlock, codeSpan, plainText } from "../markdown/text.ts";
import { paragraphs, section } from "../wording.ts";
import { detailsBlock } from "./agent-prompt.ts";

/** Not every extension will do: forges act on a block that is marked `suggestion` or `mermaid`. */
const HIGHLIGHTED = /(?<=\.)([jt]sx?|py|go|rs|java|rb|sh|json|ya?ml|toml)$/;

/** A proof's command, files and output. */
export function proofText({ command, files, output }: Evidence): string {
  return paragraphs(
    section("**Command**", command !== "" && codeBlock(command, "sh")),
    ...Object.entries(files).map(([path, text]) =>
      section(
        `**File** ${codeSpan(path)}`,
        codeBlock(text.replace(/\r?\n$/, ""), HIGHLIGHTED.exec(path)?.[0] ?? "text"),
      ),
    ),
    section("**Output**", output !== "" && codeBlock(output, "text")),
  );
}

export function byHandText({ script, preparation, warning }: ByHand): string {
  return paragraphs(
    `⚠️ ${plainText(warning)}`,
    section("Assay ran this first:", preparation.length > 0 && codeBlock(preparation.join("\n"), "sh")),
    "Paste this into a shell, in a checkout of the change:",
    codeBlock(script, "sh"),
  );
}

/** As much of a proof as fits in `room`. A fold is kept whole or left out, since a cut one would swallow all that follows. */
export function proofFolds(evidence: Evidence | undefined, room: number): string {
  if (!evidence) return "";
  const proof = detailsBlock("Proof", proofText(evidence));
  const manual = byHand(evidence);
  const forms = [
    paragraphs(proof, manual && detailsBlock("Run the proof yourself", byHandText(manual))),
    paragraphs(proof, "The script that runs it is too long to post here. The pull request's page in Assay has it."),
    "The proof is too long to post here. The pull request's page in Assay has it.",
  ];
  return forms.find(({ length }) => length <= room) ?? "";
}

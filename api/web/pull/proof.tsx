import { byHand } from "../../../domain/evidence/by-hand.ts";
import type { Evidence } from "../../../domain/evidence/types.ts";
import { showControls } from "../../../domain/markdown/characters.ts";
import { Listing } from "../parts/basics.tsx";

export function Proof({ evidence }: { evidence: Evidence }) {
  const { command, files, output } = evidence;
  const manual = byHand(evidence);
  return (
    <>
      {command !== "" && (
        <details class="fold">
          <summary>Proof</summary>
          <Listing label="Command" text={command} />
          {Object.entries(files).map(([path, text]) => (
            <Listing label={<span class="path">{showControls(path)}</span>} text={text} />
          ))}
          {output !== "" && <Listing label="Output" text={output} />}
        </details>
      )}
      {manual && (
        <details class="fold">
          <summary>Run the proof yourself</summary>
          <p class="notice warn">{manual.warning}</p>
          {manual.preparation.length > 0 && (
            <Listing label="Assay ran this first" text={manual.preparation.join("\n")} />
          )}
          <Listing label="Paste this into a shell, in a checkout of the change" text={manual.script} look="script" />
        </details>
      )}
    </>
  );
}

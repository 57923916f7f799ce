import { answer } from "../support/provider.ts";
import { BUG, RIGHT } from "./life-support.ts";

/** Its file and its output hold what a forge or a page might act on. */
export const PROOF = {
  files: {
    "it's a proof.mjs": `import { readFileSync } from "node:fs";
const { add } = await import(\`data:text/javascript,\${readFileSync("math.js")}\`);
/* @alice </details>
\`\`\`
/merge
*/
console.log(\`<img src=x> got \${add(2, 1)}\\n/close\`);
process.exit(add(2, 1) === 3 ? 0 : 1);
`,
  },
  command: `node "it's a proof.mjs"`,
  expect: "got 1",
};

const HUNCH = { ...BUG, line: null, title: "Big numbers crash", body: "They might." };
const verdicts = [
  { id: "F1", holds: true, proof: { command: "true", expect: "crash" } },
  { id: "F2", holds: true, proof: PROOF },
];

/** A reviewer whose F1 is not reproduced, and whose F2 is, with its suggestion as the control. */
export const EVIDENCE_SETTINGS = {
  runtime: "custom",
  verify: true,
  block_on: "reproduced",
  command: `if [ "$ASSAY_JOB" = verify ]; then cat <<'END'
${JSON.stringify({ verdicts })}
END
else cat <<'END'
${answer({ findings: [HUNCH, { ...BUG, suggestion: RIGHT.trim() }] })}
END
fi`,
};

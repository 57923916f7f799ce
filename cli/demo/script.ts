import { RIGHT_LINE, WRONG_LINE } from "./sample.ts";

type Move = { tool: string; input: object } | { content: string };

const answer = (json: object): Move => ({ content: `\`\`\`json\n${JSON.stringify(json, null, 2)}\n\`\`\`` });
const TRY_TOTAL = `node -e 'import("./src/cart.js").then(({ total }) => console.log(total([{ cents: 2000, quantity: 1 }], "WELCOME")))'`;

const RUN_TOTAL: Move = { tool: "run", input: { command: TRY_TOTAL } };

const REVIEW: Move[] = [
  { tool: "read_file", input: { path: "src/cart.js" } },
  { tool: "search", input: { pattern: "percent" } },
  RUN_TOTAL,
  answer({
    summary: "Adds coupon discounts to the cart's total, but the discount is a hundred times too large.",
    findings: [
      {
        path: "src/cart.js",
        line: 10,
        severity: "blocking",
        title: "A 10% coupon makes the total negative",
        body: "`percent` is a whole number, but it is used as a fraction. One item of 2000 cents with `WELCOME` gives -18000, not 1800. Divide by 100, and round to whole cents.",
        suggestion: RIGHT_LINE,
      },
    ],
  }),
];

const PROOF = {
  files: {
    "proof.js": `import { total } from "./src/cart.js";

const cents = total([{ cents: 2000, quantity: 1 }], "WELCOME");
console.log("expected 1800, got", cents);
process.exit(cents === 1800 ? 0 : 1);
`,
  },
  command: "node proof.js",
  expect: "expected 1800, got -18000",
};

const VERIFY: Move[] = [
  RUN_TOTAL,
  answer({
    verdicts: [{ id: "F1", holds: true, reason: "Running `total` with `WELCOME` prints -18000.", proof: PROOF }],
  }),
];

const FIX: Move[] = [
  { tool: "edit_file", input: { path: "src/cart.js", old_text: WRONG_LINE, new_text: RIGHT_LINE } },
  RUN_TOTAL,
  { content: "The discount is now a percentage, rounded to whole cents." },
];

const RE_REVIEW: Move[] = [
  RUN_TOTAL,
  answer({ summary: "A 10% coupon now takes 2000 cents to 1800.", findings: [], fixed: ["F1"] }),
];

function scriptFor(prompt: string): Move[] {
  if (prompt.includes("Another reviewer made the claims")) return VERIFY;
  if (prompt.includes("You are fixing pull request")) return FIX;
  return prompt.includes("You reviewed this pull request before") ? RE_REVIEW : REVIEW;
}

/** What the scripted model says at each turn. */
export function nextMove(prompt: string, step: number): Move {
  return scriptFor(prompt)[step] ?? { content: "The script has ended." };
}
